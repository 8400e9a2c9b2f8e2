"""What routes, pitfalls and lessons share: the runs behind each finding, and plain words for it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from trodden.core.guide import Kind
from trodden.induction.guides.findings import CLOCK, CONSTANT, REQUEST, RESULT, Findings, Key
from trodden.induction.guides.public import Public
from trodden.text.wording import escaped

LONGEST_STATEMENT = 300  # characters


class Evidence:
    def __init__(self, runs: Sequence[Findings], public: Public) -> None:
        self.runs, self.public = runs, public
        self._shown: dict[Key, dict[str, list[Findings]]] = defaultdict(lambda: defaultdict(list))
        for run in runs:
            for key, details in run.details.items():
                for detail in details:
                    self._shown[key][detail].append(run)

    def keys(self, kind: Kind, action: str | None = None) -> list[Key]:
        return sorted(key for key in self._shown if key[0] == kind and action in (None, key[1]))

    def details(self, key: Key) -> list[tuple[str, list[Findings]]]:
        """Each with the runs that show it, commonest first."""
        return sorted(self._shown.get(key, {}).items(), key=lambda each: (-len(each[1]), each[0]))

    def sources(self, action: str, argument: str) -> Iterator[tuple[str, str, list[Findings]]]:
        """Where an argument's values came from, and that in words, as far as it may be told."""
        for detail, runs in self.details(("source", action, argument)):
            kind, _, rest = detail.partition("\t")
            earlier, _, field = rest.partition("\t")
            if len(runs) < 2:
                return
            if kind == REQUEST and rest:
                yield detail, "on the day that was asked for", runs
            elif kind == REQUEST:
                yield detail, "from the user" if runs[0].run.talks else "from the request", runs
            elif kind == CLOCK:
                yield detail, f"= {rest}", runs
            elif kind == CONSTANT and self.public.value(rest, argument, runs):
                yield detail, f"= {rest if rest.isdigit() or rest in ('true', 'false') else quoted(rest)}", runs
            elif kind == RESULT and self.public.action(earlier) and self.public.text(field):
                named = field and field != argument.rpartition(".")[2]
                yield detail, f"from {f'the field {field} of ' if named else ''}{short(earlier)}", runs

    def statement(self, key: str, runs: Sequence[Findings]) -> str:
        """As it was most briefly written, with variables for its literals; "" if it may not be told."""
        parsed = {each.statement for run in runs for each in run.run.actions if each.statement}
        texts = (
            "".join(
                escaped(piece) + name
                for piece, name in zip(each.pieces, [*(f"{{{n}}}" for n in each.names), ""], strict=True)
            )
            for each in parsed
            if each.key == key
        )
        fit = (text for text in sorted(texts, key=lambda text: (len(text), text)) if len(text) <= LONGEST_STATEMENT)
        return next((" ".join(text.split()) for text in fit if self.public.quote(text, runs)), "")


def short(action: str) -> str:
    """For a second mention: `crm.find_lead` is find_lead."""
    return action if " " in action else action.rpartition(".")[2].rpartition("__")[2] or action


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
