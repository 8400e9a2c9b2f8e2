"""Brings spellings of one SQL statement to one syntax tree, and finds its literals."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import sqlglot
from sqlglot import exp

from trodden.text.languages.parsed import Found, Parsed, cut

_DIALECTS = ("sqlite", "postgres")  # the first takes every way of quoting a name
_WRITING = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Alter, exp.TruncateTable, exp.Into)
_FRAMING = (exp.Transaction, exp.Commit, exp.Semicolon)
_HARMLESS = re.compile(r"date|time|julianday|strftime|total|printf|now|age|typeof|json\w*|table_x?info|\w+_list")
_BOUNDS: dict[type, str] = {exp.GT: "from", exp.GTE: "from", exp.LT: "to", exp.LTE: "to"}
_PATTERN = re.compile(r"'(%?)([^%]+)(%?)'")

logging.getLogger("sqlglot").addHandler(logging.NullHandler())  # its warnings quote statements, with their values


def parsed(text: str) -> Parsed | None:
    for dialect in _DIALECTS:
        try:
            trees = [tree for tree in sqlglot.parse(text, dialect) if tree and not isinstance(tree, _FRAMING)]
            if trees and all(isinstance(tree, (*_WRITING, exp.Query, exp.Pragma, exp.Describe)) for tree in trees):
                return _parsed(text, trees)
        except (sqlglot.errors.SqlglotError, ValueError):
            continue
    return None


def _parsed(text: str, trees: list[Any]) -> Parsed:
    said = {_writes(tree) for tree in trees}
    summary = ", ".join(dict.fromkeys(map(_summary, trees)))
    for tree in trees:
        _make_holes(tree, text)
        _drop_aliases(tree)
        _drop_plain_columns(tree)
        _sort_terms(tree)
    holes = [hole for tree in trees for hole in tree.find_all(exp.Placeholder, bfs=False) if "found" in hole.meta]
    found = {hole.meta["found"].start: hole.meta["found"]._replace(name=_name(hole)) for hole in holes}
    key = "; ".join(map(_text, trees))
    return cut("sql", text, found.values(), key, summary, True if True in said else None if None in said else False)


def _text(tree: Any) -> str:
    return str(tree.sql(comments=False, unsupported_level=sqlglot.ErrorLevel.IGNORE))


def _writes(tree: Any) -> bool | None:
    if tree.find(*_WRITING):
        return True
    if isinstance(tree, exp.Pragma):
        return False if any(_HARMLESS.fullmatch(word) for word in re.findall(r"\w+", _text(tree))[1:2]) else None
    unknown = any(not _HARMLESS.fullmatch(call.name.lower()) for call in tree.find_all(exp.Anonymous))
    return None if unknown or tree.find(exp.NextValueFor) else False  # the database's own function may do anything


def _summary(tree: Any) -> str:
    acting = tree.find(*_WRITING) or tree
    table = acting.find(exp.Table)
    aggregate = next((found for column in getattr(acting, "selects", ()) if (found := column.find(exp.AggFunc))), None)
    verb = aggregate.key if aggregate and isinstance(acting, exp.Select) else acting.key.removesuffix("table")
    column = aggregate.find(exp.Column) if aggregate and verb != "count" else None
    return " ".join(filter(None, (verb, column and f"{column.name} of", table and table.name))).lower()


def _make_holes(tree: Any, text: str) -> None:
    for node in list(tree.find_all(exp.Literal, exp.Column)):
        if isinstance(node.parent, exp.Count) and isinstance(node, exp.Literal):
            node.replace(exp.Star())
        for whole, found, form in _literal(node, text):
            hole = whole.replace(exp.Placeholder(this=form) if form else exp.Placeholder())
            hole.meta["found"] = found


def _literal(node: Any, text: str) -> Iterator[tuple[Any, Found, str]]:
    """The node to replace, the literal, and for a pattern where its wildcards are."""
    place, parent = (node.this if isinstance(node, exp.Column) else node).meta, node.parent
    if "start" not in place or parent is None or isinstance(parent, exp.Ordered | exp.Group | exp.DataTypeParam):
        return
    start, end = place["start"], place["end"] + 1
    written = text[start:end]
    if isinstance(node, exp.Column):  # SQLite and MySQL take name = "Ada" for a text
        compared = isinstance(parent, exp.Binary) and isinstance(parent, exp.Predicate) and node is parent.right
        if compared and written[0] == '"' and not node.table and '"' not in _text(parent.left):
            yield node, Found(start, end, node.name, ""), ""
    elif not node.is_string:
        number = int(written) if written.isdigit() else float(written)
        if isinstance(parent, exp.Neg) and text[start - 1] == "-":
            yield parent, Found(start - 1, end, -number, ""), ""
        else:
            yield node, Found(start, end, number, ""), ""
    elif parent.find_ancestor(exp.Like, exp.ILike) or isinstance(parent, exp.Like | exp.ILike):
        if "%" not in written:
            yield node, Found(start, end, node.name, ""), ""
        elif pattern := _PATTERN.fullmatch(written):
            form = "within" if pattern[1] and pattern[3] else "ending" if pattern[1] else "beginning"
            yield node, Found(start + pattern.start(2), start + pattern.end(2), node.name.strip("%"), ""), form
    elif written == "'" + node.name.replace("'", "''") + "'":  # sqlglot respells some, such as formats and intervals
        yield node, Found(start, end, node.name, ""), ""


def _drop_aliases(tree: Any) -> None:
    for name in tree.find_all(exp.Identifier):
        name.set("this", name.name.lower())
        name.set("quoted", False)
    tables = list(tree.find_all(exp.Table))
    real = {table.alias_or_name: table.name for table in tables}
    if len(set(real.values())) == len(real):  # a table that is joined to itself needs its aliases
        for column in tree.find_all(exp.Column):
            if column.table in real:
                column.set("table", exp.to_identifier(real[column.table]) if len(real) > 1 else None)
        for table in tables:
            table.set("alias", None)
    if isinstance(tree, exp.Select):
        columns = [column.unalias() for column in tree.selects]
        meant = {column.alias: column.this for column in tree.selects if column.alias}
        for clause in filter(None, map(tree.args.get, ("group", "having", "order"))):
            for node in list(clause.find_all(exp.Column, exp.Literal)):
                if isinstance(node, exp.Column) and node.name in meant and not node.find_ancestor(exp.AggFunc):
                    node.replace(meant[node.name].copy())
                elif node.is_int and 0 < int(node.name) <= len(columns):
                    node.replace(columns[int(node.name) - 1].copy())
        tree.set("expressions", columns)
    for node in tree.find_all(exp.Join, exp.Ordered):
        if isinstance(node, exp.Ordered):
            node.set("desc", node.args.get("desc") or None)
        elif node.kind in ("INNER", "OUTER"):
            node.set("kind", None)


def _drop_plain_columns(tree: Any) -> None:
    if isinstance(tree, exp.Select) and not tree.args.get("distinct"):
        worked_out = [column for column in tree.selects if not isinstance(column, exp.Column | exp.Star)]
        tree.set("expressions", sorted(worked_out, key=_text) or [exp.Star()])


def _sort_terms(tree: Any) -> None:
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.EQ | exp.NEQ) and not isinstance(node.parent, exp.Update):
            sides = sorted((node.left, node.right), key=lambda side: (isinstance(side, exp.Placeholder), _text(side)))
            node.set("this", sides[0])
            node.set("expression", sides[1])
        elif isinstance(node, exp.Paren) and isinstance(node.this, exp.Predicate | exp.And):
            if isinstance(node.parent, exp.And | exp.Where):
                node.replace(node.this)
        elif isinstance(node, exp.And):
            node.replace(exp.and_(*sorted(node.flatten(unnest=False), key=_text), copy=False, wrap=False))
        elif isinstance(node, exp.Update):
            node.set("expressions", sorted(node.expressions, key=_text))
        elif isinstance(node, exp.Insert) and isinstance(node.expression, exp.Values):
            names = [column.name for column in node.this.expressions]
            for row in (node.this, *node.expression.expressions) if names else ():
                pairs = sorted(zip(names, row.expressions, strict=True), key=lambda pair: pair[0])
                row.set("expressions", [item for _, item in pairs])


def _name(hole: Any) -> str:
    """After the column that it is compared with or set, else the function or clause that it is in."""
    node = hole
    while (parent := node.parent) is not None and not isinstance(parent, exp.Select):
        if isinstance(parent, exp.Limit | exp.Offset):
            return str(parent.key)
        if isinstance(parent.parent, exp.Values) and (insert := parent.find_ancestor(exp.Insert)):
            return str(insert.this.expressions[node.index].name) if insert.this.expressions else "value"
        if isinstance(parent, exp.Predicate) and (subject := parent.find(exp.Column, exp.AggFunc)):
            bound = {"low": "from", "high": "to"}.get(node.arg_key) or _BOUNDS.get(type(parent), "")
            return f"{subject.name if isinstance(subject, exp.Column) else subject.key} {bound}"
        node = parent
    return str(hole.parent.name if isinstance(hole.parent, exp.Anonymous) else hole.parent.key)
