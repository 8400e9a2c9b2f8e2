"""A name looked up in a directory, as for a person's address. No match, or two, stops the run."""

from collections.abc import Iterator

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.index import satisfies
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.lesson import Finding, Lesson
from trodden.induction.synthesis.sources import at_path
from trodden.induction.synthesis.steps import call_step, noun_of
from trodden.induction.synthesis.terms import Term


def terms(lesson: Lesson) -> Iterator[Term]:
    for table in lesson.model.directories:
        (argument,) = table.demands
        for name in lesson.named("text"):
            found = []
            for each in lesson.instances:
                view, given = lesson.model.view(table, each.task.episodes), each.variables[name]
                rows = view.matching({argument: given}) if given else 0
                found.append(view.rows.rows[rows.bit_length() - 1][table.path] if rows.bit_count() == 1 else None)
            if name not in lesson.optional and len(found) - found.count(None) >= thresholds.USUAL * len(found):
                step = call_step(lesson, table.operation, {argument: q.Variable(name=name)}, lesson.next_name)
                listed = lesson.define(Finding((step,), noun="matches"))
                # The name must be a whole word of the entry: "Ann" is not "joanna".
                named = q.Match(fact="text", op="includes", value=q.Variable(name=name))
                is_whole = all(
                    entry is None or satisfies(str(entry), "includes", each.variables[name])
                    for entry, each in zip(found, lesson.instances, strict=True)
                )
                entry = q.Read(query=q.Query(source=listed, where=(at_path(table.path), *[named] * is_whole)))
                kept = Finding((w.Note(into=lesson.next_name, value=entry),), noun=noun_of(table.operation))
                yield Term(q.Variable(name=lesson.define(kept, found)), costs.READ, is_read=True)
