"""A guide: what recordings show of work that no program explains, as claims that can be counted."""

from typing import Literal

from trodden.core.query import Data

PREFIX = "guide-"  # of a guide's behaviour, so that a table's row tells it from a workflow's
PROSE = "prose-"  # begins the key of a guide that a model wrote

Role = Literal["route", "pitfall", "lesson"]
Kind = Literal[
    "step",  # the action worked, after those in `after`
    "skipped",  # it did not
    "first",  # the run began with it
    "idle",  # the run wrote nothing
    "repeated",  # it worked more than once
    "consent",  # the user had just agreed
    "statement",  # its SQL, command or URL had the form `detail`
    "source",  # the argument's value came from `detail`
    "omitted",  # the argument was not given
    "guessed",  # the argument was a code that neither the user nor a result had given
    "values",  # the argument was one of the JSON list `detail`
    "form",  # the argument was written as `detail`
    "rows",  # no result had more than `detail` rows
    "unpaged",  # it was called once, and gave `detail` rows
    "schema",  # its result was `detail`
    "error",  # it answered with the error `detail`
    "unmended",  # and never worked after that
    "mended",  # after the error `argument` it worked, by the change `detail`
]


class Tally(Data):
    holds: int = 0
    of: int = 0  # the recordings that the claim applies to

    @property
    def share(self) -> float:
        return self.holds / self.of if self.of else 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(holds=self.holds + other.holds, of=self.of + other.of)

    def __str__(self) -> str:
        return f"{self.holds}/{self.of}"


class Claim(Data):
    """A sentence, and what a recording must show for it to hold. Prose needs only `text`, `action` and `after`.

    A route is counted in successes, a pitfall in failures, and a lesson of the app's tools in both.
    """

    text: str
    role: Role = "route"
    kind: Kind = "step"
    action: str = ""  # a tool, or an action as `trodden scan` names it
    after: tuple[str, ...] = ()
    argument: str = ""
    detail: str = ""
    writes: bool = False  # such a step says nothing of a run that wrote nothing
    seen: Tally = Tally()  # in the recordings that it was induced from
    tested: Tally = Tally()  # in those that were held out
    in_successes: Tally = Tally()  # of a pitfall


class Guide(Data):
    """It stands in a workflow that has no steps, whose name, goal and wordings are its own."""

    key: str  # what it is about, which stays while its claims change; "" for the lessons of an app's tools
    claims: tuple[Claim, ...]
    talks: bool = False  # its recordings are conversations
    unjudged: int = 0  # recordings without a verdict, which it counts as successes

    @property
    def is_prose(self) -> bool:
        return self.key.startswith(PROSE)

    @property
    def steps(self) -> list[Claim]:
        return [claim for claim in self.claims if (claim.role, claim.kind) == ("route", "step")]

    @property
    def untaught(self) -> list[Claim]:
        """Writes that such requests led to, and that too few successes made for a step."""
        return [claim for claim in self.claims if claim.role == "pitfall" and claim.writes]
