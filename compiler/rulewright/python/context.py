"""What every writer of Python shares: the book, its names, and what is known of each declaration."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.walk import descendants, inputs_of, logic_of, named_by
from rulewright.python.names import Names, classes_in
from rulewright.python.work import Work

if TYPE_CHECKING:
    from rulewright.english import English

# Gives the name of a function that takes the variables' values and returns the expression's odds.
OddsHook = Callable[[e.Expression, Sequence[e.Variable]], str]


class Context:
    def __init__(self, book: b.Book) -> None:
        self.book = book
        self.declarations = book.declarations
        self.names = Names(book)
        self.work = Work(self)
        self.odds_hook: OddsHook | None = None
        self._needs: dict[str, tuple[list[str], list[str]]] = {}
        self._inputs: dict[str, dict[str, b.Input]] = {}

    @cached_property
    def english(self) -> English:
        from rulewright.english import English

        return English(self.book)

    def input(self, declaration: str, name: str) -> b.Input:
        if declaration not in self._inputs:
            self._inputs[declaration] = {
                each.name: each for each in inputs_of(self.declarations[declaration])
            }
        return self._inputs[declaration][name]

    def needs(self, name: str) -> tuple[list[str], list[str]]:
        """What must be defined before a declaration, and what it only mentions in its methods."""
        if name not in self._needs:
            declaration = self.declarations[name]
            inputs = inputs_of(declaration)
            classes = [found for input in inputs for found in classes_in(input.type)]
            everything = _named_in(logic_of(declaration))
            if isinstance(declaration, b.Record | b.Effect | b.Special):
                first = _named_in(input.default for input in inputs if input.default is not None)
                self._needs[name] = [*classes, *first], everything
            else:
                if isinstance(declaration, b.Catalogue):
                    classes.append(declaration.record)
                self._needs[name] = [*classes, *everything], []
        return self._needs[name]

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

    def needs_first(self, names: Iterable[str], skip: Callable[[str], bool]) -> Iterator[str]:
        """Depth first, but without recursion: a chain of calls may be thousands long."""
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


def _named_in(roots: Iterable[e.Expression]) -> list[str]:
    return list(dict.fromkeys(name for node in descendants(*roots) if (name := named_by(node))))
