"""One lowered form for all of a book's back ends, and for the books that extend it."""

from __future__ import annotations

from rulewright.checking import book as b
from rulewright.lowering import nodes as n
from rulewright.lowering.book import Lowered
from rulewright.python.context import Context
from rulewright.remembering import BookMemory


class SharedLowered(Lowered):
    """`base` is that of the extended book, and lowers whatever this one leaves unchanged."""

    def __init__(self, book: b.Book, memory: BookMemory, base: SharedLowered | None) -> None:
        super().__init__(book, memory)
        self._base = base

    def _lower(self, declaration: b.Declaration) -> n.Definition | None:
        name, base = declaration.name, self._base
        if base is None or not self.memory.is_as_in_base(name):
            return super()._lower(declaration)
        found = base.definition(name)
        if name in base._topics:
            self._topics[name] = base._topics[name]
        return found


def context_of(lowered: Lowered, memory: BookMemory | None = None) -> Context:
    """It has names of its own."""
    context = Context(lowered.book, memory)
    context.lowered, context.facts = lowered, lowered.facts
    return context
