import random

import pytest

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.core.index import members, set_of


def at(path, text=None, source="rows"):
    demands = {"path": path, "text": text}.items()
    where = tuple(q.Match(fact=fact, value=q.Constant(value=value)) for fact, value in demands if value)
    return q.Query(source=source, where=where)


@pytest.mark.parametrize("size", [0, 1, 16, 17, 300])
def test_a_set_of_nodes_has_its_members_in_order(size):
    positions = random.Random(size).sample(range(2000), size)
    assert list(members(set_of(positions))) == sorted(positions)


@pytest.mark.parametrize("seed", range(5))
def test_queries_on_long_lists_agree_with_plain_python(seed):
    chance = random.Random(seed)
    rows = [
        {"id": n, "kind": chance.choice("abc")} | ({"note": n} if chance.random() < 0.3 else {}) for n in range(200)
    ]
    scope, chosen = Scope({"rows": rows}), [row for row in rows if row["kind"] != "c"]
    beside = (at("[].kind", ["a", "b"]),)
    notes = q.Read(query=at("[].note").but(beside=beside, pick="all"))
    assert scope.value(notes) == [row["note"] for row in chosen if "note" in row]
    last = q.Read(query=at("[]").but(pick="greatest", by=at("[].id")))
    assert scope.value(last) == rows[-1]
    kinds = q.Collect(item="row", over=q.Variable(name="rows"), value=q.Read(query=at("[].kind", source="row")))
    assert scope.value(kinds) == [row["kind"] for row in rows]
