"""Finds the special rules that a question's models have, but that play no part in its answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from weakref import WeakKeyDictionary

from rulewright.analysis.dice import rolls_dice
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.checking.identity import once_each

Recall = Callable[[Callable[[b.Declaration], list[str]], str], list[str]]  # see `BookMemory.fact`
_PROSE_ONLY: WeakKeyDictionary[b.Book, dict[str, b.Special]] = WeakKeyDictionary()


def prose_only_specials(book: b.Book, recall: Recall | None = None) -> Mapping[str, b.Special]:
    """Those that amend and grant nothing, and that no rule asks about with `has` or `sources`."""
    if book not in _PROSE_ONLY:
        declarations = book.declarations.values()
        idle = {
            it.name: it for it in declarations if isinstance(it, b.Special) and not walk.is_executable(it)
        }
        for declaration in declarations if idle else ():
            for name in recall(_asked_about, declaration.name) if recall else _asked_about(declaration):
                idle.pop(name, None)
        _PROSE_ONLY[book] = idle
    return _PROSE_ONLY[book]


@once_each
def _asked_about(declaration: b.Declaration) -> list[str]:
    nodes = walk.descendants(*walk.logic_of(declaration))
    return [node.special for node in nodes if isinstance(node, e.Has | e.Sources)]


def left_out(book: b.Book, question: e.Expression, loops: Iterable[e.Loop] = ()) -> list[b.Special]:
    """The prose-only special rules of the models in a question, with those of their gear and mounts.

    There are none if it neither rolls dice nor takes odds. `loops` are those of its `show` line.
    """
    takes_odds = any(
        isinstance(it, e.BuiltIn) and it.name in ("chance", "mean") for it in walk.descendants(question)
    )
    if not (takes_odds or rolls_dice(question, book.declarations)):
        return []
    names = dict.fromkeys(_Search(book).specials([question, *(loop.items for loop in loops)]))
    idle = [name for name in names if not walk.is_executable(book.declarations[name])]
    return [prose_only_specials(book)[name] for name in idle if name in prose_only_specials(book)]


class _Search:
    def __init__(self, book: b.Book) -> None:
        self._declarations = book.declarations
        self._rows: dict[str, dict[str, e.Make]] = {}

    def specials(self, roots: Iterable[e.Expression]) -> Iterator[str]:
        seen: set[int] = set()
        pending = list(roots)[::-1]
        while pending:
            node = pending.pop()
            if id(node) not in seen:
                seen.add(id(node))
                if isinstance(node, e.Make) and node.type is t.SPECIAL:
                    yield node.name
                pending += list(self._parts(node))[::-1]

    def _parts(self, node: e.Expression) -> Iterable[e.Expression]:
        match node:
            case e.Field(subject, name):
                # `profiles.knight.toughness` is a figure, but `fight(a, b).winner` turns on both models.
                return [self._fields(subject).get(name, subject)]
            case e.Make() | e.RowRef() | e.With() if fields := self._fields(node):
                is_opaque = isinstance(node, e.With) and not self._fields(node.subject)
                return [*fields.values(), *(walk.children(node) if is_opaque else ())]
            case e.Make(name) if isinstance(special := self._declarations[name], b.Special):
                return special.grants
            case e.AllRows(catalogue):
                return self._catalogue(catalogue).values()
            case e.ListOperation("-", kept):
                return [kept]
            case e.ValueRef(name) | e.Call(name) | e.Lookup(name) if self._makes_bearer(node):
                return [*walk.children(node), *walk.logic_of(self._declarations[name])]
            case e.Has() | e.Sources():
                return []
            case _:
                return walk.children(node)

    def _makes_bearer(self, node: e.Expression) -> bool:
        """`sample_army()` stands for models, but a rule that fights names rules that nobody has."""
        return _may_bear(node.type) and not (
            isinstance(node, e.Call) and rolls_dice(node, self._declarations)
        )

    def _fields(self, node: e.Expression) -> dict[str, e.Expression]:
        """What a record is given for its fields, as far as can be told without working it out."""
        match node:
            case e.RowRef(catalogue, name):
                return self._fields(self._catalogue(catalogue)[name])
            case e.Make(name, arguments) if isinstance(record := self._declarations[name], b.Record):
                defaults = {field.name: field.default for field in record.fields if field.default}
                return defaults | {each.name: each.value for each in arguments}
            case e.Field(subject, name) if name in (fields := self._fields(subject)):
                return self._fields(fields[name])
            case e.With(subject, arguments):
                return self._fields(subject) | {each.name: each.value for each in arguments}
            case _:
                return {}

    def _catalogue(self, name: str) -> dict[str, e.Make]:
        if name not in self._rows:
            catalogue = self._declarations[name]
            assert isinstance(catalogue, b.Catalogue)
            self._rows[name] = {row.name: row.value for row in catalogue.rows}
        return self._rows[name]


def _may_bear(type: t.Type) -> bool:
    type = t.present(type)
    return (
        _may_bear(type.item)
        if isinstance(type, t.ListType)
        else type is t.SPECIAL or isinstance(type, t.RecordType)
    )
