"""Which declarations a declaration needs, and an order in which to define them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.identity import once_each
from rulewright.checking.walk import descendants, inputs_of, logic_of, named_by, told_by

Needs = tuple[list[str], list[str]]


def classes_in(type: t.Type) -> tuple[str, ...]:
    """The kind or record that a type names, if any."""
    while isinstance(type, t.ListType | t.OptionalType):
        type = type.item if isinstance(type, t.ListType) else type.inner
    return (type.name,) if isinstance(type, t.KindType | t.RecordType) else ()


def named_in(roots: Iterable[e.Expression]) -> list[str]:
    return list(dict.fromkeys(name for node in descendants(*roots) if (name := named_by(node))))


@once_each
def classes_of(declaration: b.Declaration) -> tuple[str, ...]:
    """The kinds and records that a declaration takes, or is a catalogue of."""
    classes = [found for input in inputs_of(declaration) for found in classes_in(input.type)]
    return (*classes, declaration.record) if isinstance(declaration, b.Catalogue) else tuple(classes)


@once_each
def needs_of(declaration: b.Declaration) -> Needs:
    """What must be defined before it, and what it only mentions in its methods."""
    everything = named_in(logic_of(declaration))
    if isinstance(declaration, b.Record | b.Effect | b.Special):
        first = named_in(input.default for input in inputs_of(declaration) if input.default is not None)
        return [*classes_of(declaration), *first], everything
    return [*classes_of(declaration), *everything], []


class Dependencies:
    def __init__(self, declarations: Mapping[str, b.Declaration], needs: Callable[[str], Needs]) -> None:
        """`needs` is `needs_of` by name, and may be remembered."""
        self.declarations = declarations
        self.needs = needs

    def in_order(self, names: Iterable[str], skip: Callable[[str], bool] = lambda name: False) -> list[str]:
        """These declarations and all that they reach, each after those that it needs."""
        reached = dict.fromkeys(name for name in names if not skip(name))
        pending = list(reached)
        later: dict[str, None] = {}
        while pending:
            first, in_methods = self.needs(pending.pop())
            later.update(dict.fromkeys(name for name in in_methods if not skip(name)))
            found = dict.fromkeys(n for n in (*first, *in_methods) if n not in reached and not skip(n))
            reached.update(found)
            pending += found
        # A value may ask what a model has, and so run any class's methods: those come first.
        classes = [
            name
            for kind in (b.Kind, b.Special, b.Effect, b.Record)
            for name in reached
            if isinstance(self.declarations[name], kind)
        ]
        return list(self.needs_first([*classes, *later, *reached], skip))

    def traced(self, names: Iterable[str], skip: Callable[[str], bool]) -> list[str]:
        """What a trace of these needs: all that they need, and all that the `tells` lines of those do."""
        reached: dict[str, None] = {}
        while found := list(self.needs_first(names, lambda name: name in reached or skip(name))):
            reached.update(dict.fromkeys(found))
            names = named_in(part for name in found for part in told_by(self.declarations[name]))
        return list(reached)

    def needs_first(self, names: Iterable[str], skip: Callable[[str], bool]) -> Iterator[str]:
        """A topological order, found without recursion: a chain of calls may be thousands long."""
        seen: set[str] = set()
        path = [("", iter(names))]
        while path:
            for name in path[-1][1]:
                if name not in seen and not skip(name):
                    seen.add(name)
                    path.append((name, iter(self.needs(name)[0])))
                    break
            else:
                name = path.pop()[0]
                if path:
                    yield name
