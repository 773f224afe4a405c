"""Remembers the code that is written for each declaration.

That code depends on the declaration and on what it reaches, and otherwise only on the names that the module
has left free. So the calls to `Names` are noted, and a piece is used again if they all get the same answers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from rulewright.checking import book as b
from rulewright.lowering.code_memory import CodeMemory
from rulewright.python.names import Names

T = TypeVar("T")

# The methods of `Names` that take a name, or whose answers depend on the rest of the book.
_NOTED = ("fresh", "reserved", "helper", "is_private", "local", "parameter", "is_needed_in_bodies")


# Plain tuples are far quicker to recall than named ones.
_Call = tuple[str, tuple[str, ...], object]  # a method, its arguments and its answer
_Piece = tuple[T, list[_Call], dict[str, str]]  # the code, each call once, and the names that it uses


class NamesForPieces(Names):
    def __init__(self, book: b.Book, memory: CodeMemory) -> None:
        super().__init__(book)
        self._memory = memory
        self._calls: list[_Call] | None = None
        for method in _NOTED:
            setattr(self, method, partial(self._noting, method))

    def piece(self, key: object, name: str, write: Callable[[], T]) -> T:
        """What `write` gives for a declaration, which must be plain data."""
        misfits: list[object] = []
        while True:
            code, calls, uses = self._memory.get((key, misfits), name, partial(self._noted, write))
            taken, used = len(self._fresh), self.take_used()
            answers = [getattr(Names, method)(self, *arguments) for method, arguments, _ in calls]
            self._used = used
            if answers == [answer for _, _, answer in calls]:
                self._used |= uses
                return code
            self._give_up(taken)
            misfits.append(answers)

    def _noted(self, write: Callable[[], T]) -> _Piece[T]:
        taken, used, calls = len(self._fresh), self.take_used(), list[_Call]()
        self._calls = calls
        try:
            code = write()
            return code, list(dict.fromkeys(calls)), self.take_used()
        finally:
            self._calls, self._used = None, used
            self._give_up(taken)

    def _noting(self, method: str, *arguments: str) -> Any:
        calls, self._calls = self._calls, None  # one method may call another
        answer = getattr(Names, method)(self, *arguments)
        self._calls = calls
        if calls is not None:
            calls.append((method, arguments, answer))
        return answer
