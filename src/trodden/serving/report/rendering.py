"""Fills the page's templates. They escape everything, so recorded text stays text."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trodden.core.hashing import digest
from trodden.serving.guides import COUNTS
from trodden.serving.outline import sentence
from trodden.serving.procedure import STEPS, one_line
from trodden.serving.registry import Registry
from trodden.serving.report import nights, recordings, workflows
from trodden.storage import Store
from trodden.text.words import counted

if TYPE_CHECKING:
    from trodden.scanning.summary import Scan


def page(store: Store, snapshot: int | None = None) -> str:
    """The report of that snapshot, or of the newest."""
    view = store.view(snapshot)
    log = nights.history(store, view.snapshot)
    registry = Registry(store.artifacts.rows(view.snapshot.served))
    tonight = log[-1]
    flipped = next((night for night in reversed(log) if night.flips and night.number >= view.snapshot.oldest), None)
    template = _templates().get_template("page.html")
    return template.render(
        log=log,
        tonight=tonight,
        before=log[-2] if log[1:] else None,
        charts=nights.charts(log),
        flipped=flipped,
        flips=store.view(flipped.number).flips(recordings.MOST_FLIPS) if flipped else [],
        funnel=recordings.funnel(view),
        losses=recordings.losses(view),
        apps=view.apps(),
        levels=Counter(row["level"] for row in registry.rows),
        served_by_app=Counter(row["app"] for row in registry.rows if row["level"] in ("hint", "callable")),
        guides=workflows.guide_sheets(registry),
        guide_levels=Counter(row["level"] for row in registry.guides.rows),
        sheets=workflows.sheets(store, view, registry, tonight),
    )


def scan_page(scan: "Scan") -> str:
    return _templates().get_template("scan.html").render(scan=scan)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"STEPS": STEPS, "COUNTS": COUNTS}
    templates.filters |= {
        "anchor": lambda name: f"w-{digest(name)[:12]}",
        "counted": counted,
        "grouped": "{:,}".format,
        "one_line": one_line,
        "pieces": re.compile(r"\{(\w+)\}").split,  # text and variables, in turn
        "sentence": lambda text: sentence(text[:1].upper() + text[1:]) if text else "",
    }
    return templates
