import pytest

from trodden.induction.calls import cues


@pytest.mark.parametrize(
    ("said", "clause", "is_negated"),
    [
        ("if <text> has any loans send a note", "if <text> has any loans", False),
        ("if <text> has no loans send a note", "if <text> has no loans", True),
        (
            "check if <text> came in the last <duration> if not send a note",
            "if <text> came in the last <duration>",
            True,
        ),
        (
            "check if <text> came in the last <duration> if so send a note",
            "if <text> came in the last <duration>",
            False,
        ),
        (
            "check if it s been <comparison> <duration> if so send a note",
            "check if it s been <comparison> <duration>",
            True,
        ),
        ("<text> left if i met them send a note", "<text> left if i met them", False),
        ("if a loan is <comparison> <duration> old send a note", "if a loan is <comparison> <duration> old", None),
        ("if possible send a note", "", False),
    ],
)
def test_a_condition_is_found_with_its_sense(said, clause, is_negated):
    words = said.split()
    assert " ".join(words[at] for at in cues.condition(words)) == clause
    assert cues.is_negated(words) is is_negated


def test_a_span_of_time_picks_no_row():
    assert cues.picks("cancel the last booking".split()) == {"greatest"}
    assert cues.picks("count bookings of the last <duration>".split()) == set()
