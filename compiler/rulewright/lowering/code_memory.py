"""Remembers what is written from a declaration's lowered form, through edits to the values beneath it.

Code reads a `value` by its name. So an edit to one is followed only as far as the rules that name it, unless
it changes how one of those is lowered, as it does if it makes a band's check needless.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Protocol, TypeVar

from rulewright.analysis.work import Work
from rulewright.checking import book as b
from rulewright.lowering import nodes as n
from rulewright.remembering import BookMemory
from rulewright.remembering.merkle import Merkle
from rulewright.storage.memory import digest

T = TypeVar("T")


class _Lowered(Protocol):
    book: b.Book
    memory: BookMemory
    work: Work

    def definition(self, name: str) -> n.Definition | None: ...


class CodeMemory:
    def __init__(self, lowered: _Lowered, base: CodeMemory | None) -> None:
        self._lowered, self._memory, self._base = lowered, lowered.memory, base
        self._declarations = lowered.book.declarations
        self._merkle = Merkle(self._leads_to, self._own_digest)
        self._fingerprints: dict[str, bytes] = {}

    def get(self, key: object, name: str, work: Callable[[], T]) -> T:
        """The work may read what `by_own_logic` allows, and the lowered rules and tables that it reaches."""
        memory = self._memory.memory
        return memory.get((key, self._fingerprint(name)), work) if memory.keeps else work()

    def has(self, key: object, name: str) -> bool:
        memory = self._memory.memory
        return memory.keeps and memory.has((key, self._fingerprint(name)))

    def _fingerprint(self, name: str) -> bytes:
        if name not in self._fingerprints:
            if self._base and self._memory.works_as_in_base(name):
                self._fingerprints[name] = self._base._fingerprint(name)
            else:
                parts = self._memory.own_fingerprint(name) + self._merkle.of(name)
                self._fingerprints[name] = hashlib.sha256(parts).digest()
        return self._fingerprints[name]

    def _leads_to(self, name: str) -> list[str]:
        if not self._is_function(name):
            return []
        return [it for it in self._memory.leads_to(name) if not self._is_value(it)]

    def _own_digest(self, name: str) -> bytes:
        memory, lowered = self._memory, self._lowered
        own = memory.as_callers_see(name)
        if not self._is_function(name):
            return own
        if any(map(self._is_value, memory.leads_to(name))):
            own += memory.by_logic("lowered", [name], lambda: digest(lowered.definition(name)))
        return own + ascii(tuple(lowered.work.of(name))).encode()

    def _is_function(self, name: str) -> bool:
        return isinstance(self._declarations[name], b.Rule | b.Table)

    def _is_value(self, name: str) -> bool:
        return isinstance(self._declarations[name], b.Value)
