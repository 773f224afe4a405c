"""What every writer of Python shares: the lowered book, and its names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from rulewright.lowering import nodes as n
from rulewright.lowering.book import Lowered
from rulewright.python.names import Names, package_name
from rulewright.python.pieces import NamesForPieces

T = TypeVar("T")

# Gives the name of a function that takes the variables' values and returns the expression's odds.
OddsHook = Callable[[n.Expression, Sequence[n.Variable]], str]


class Context:
    def __init__(self, lowered: Lowered, in_pieces: bool = False) -> None:
        """With `in_pieces`, each declaration's code is kept in the book's memory."""
        book, keeps = lowered.book, lowered.memory.memory.keeps
        self.lowered = lowered
        self.facts = lowered.facts
        self.names = NamesForPieces(book, lowered.code_memory) if in_pieces and keeps else Names(book)
        self.package = package_name(book.name)
        self.odds_hook: OddsHook | None = None

    def piece(self, key: object, name: str, write: Callable[[], T]) -> T:
        """Some of a declaration's code, as text. It is written only if it is not remembered."""
        return self.names.piece(key, name, write) if isinstance(self.names, NamesForPieces) else write()
