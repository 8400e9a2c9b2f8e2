import re
from importlib.resources import files

import pytest

from trodden.cli.init import KINDS
from trodden.core.errors import UsageError
from trodden.core.settings import Settings, load_settings

CLEAN = 'sources = ["записи/"]\n\n[[evaluators]]\nkind = "reward"\nat_least = 0.5\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it_gives_the_clean_files_settings(tmp_path, encoding, ending):
    (tmp_path / "t.toml").write_bytes(CLEAN.replace("\n", ending).encode(encoding))
    settings = load_settings(tmp_path / "t.toml")
    assert (settings.locate(settings.sources[0]), settings.evaluators[0].at_least) == (str(tmp_path / "записи"), 0.5)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('source = ["a"]', 'Did you mean "sources"?'),
        ('[transfer]\nenviroment = "x"', 'transfer.enviroment is not a setting. Did you mean "environment"?'),
        ("[Privacy]", 'Did you mean "privacy"?'),
        (
            '[[evaluators]]\nkind = "reward"\nat-least = 1',
            'evaluators[1].at-least is not a setting. Did you mean "at_least"',
        ),
        ('[[evaluators]]\nkind = "rewards"', 'Did you mean "reward"?'),
        ('[[evaluators]]\nkind = "python"', "evaluators[1].function is missing"),
        ("[[evaluators]]\nat_least = 1", "has no kind"),
        ('[evaluators]\nkind = "reward"', "double brackets"),
        ('environment = "miniwob"', "under [transfer]"),
        ('[transfer]\nsources = ["a"]', "above all headings"),
        ('sources = "a"', "square brackets"),
        ('[pipeline]\nrunner = "spark"', "local, dask"),
        ("[pipeline]\nworkers = 0", "pipeline.workers"),
        ('folder = "/elsewhere"', "folder is not a setting"),
        ("sources = [“a”]", "straight quotes"),
        ('sources = ["C:\\Users\\me"]', "single quotes"),
        ("[publish]\nmax_withdrawn = 0,5", "a point"),
        ("[privacy]\nemails = True", "lower case"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * (2 << 20), "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_the_file_the_cause_and_the_remedy(tmp_path, text, said):
    (tmp_path / "t.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=rf"t\.toml.*{re.escape(said)}"):
        load_settings(tmp_path / "t.toml")


def test_a_legacy_encoding_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(UsageError, match="trodden init"):
        load_settings(tmp_path / "t.toml")
    (tmp_path / "t.toml").write_bytes(CLEAN.encode("cp1251"))
    with pytest.raises(UsageError, match="line 1.*Save it as UTF-8"):
        load_settings(tmp_path / "t.toml")


@pytest.mark.parametrize("kind", KINDS)
def test_the_shipped_settings_load_with_every_example_switched_on(tmp_path, kind):
    text = files("trodden.configs").joinpath(f"{kind}.toml").read_text()
    for number, form in enumerate((text, re.sub(r"(?m)^# (\[|\w+ = )", r"\1", text))):
        (tmp_path / f"{number}.toml").write_text(form)
        assert load_settings(tmp_path / f"{number}.toml").sources != Settings().sources
