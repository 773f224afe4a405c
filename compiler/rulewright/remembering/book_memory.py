"""The `Memory` as one book uses it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from rulewright.checking import book as b
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.remembering.merkle import Merkle
from rulewright.remembering.summaries import Summary, summary_of, words_summary_of
from rulewright.storage.memory import NO_MEMORY, Memory, digest
from rulewright.storage.pickling import WITHOUT_SPANS, Reducers

T = TypeVar("T")


class BookMemory:
    """`sources` is a digest of the files that the book is made from. One with a patch alone has none.

    `base` is that of the book which it extends.
    """

    def __init__(
        self,
        book: b.Book,
        memory: Memory = NO_MEMORY,
        sources: bytes | None = None,
        base: BookMemory | None = None,
    ) -> None:
        self.memory = memory
        self.sources = sources
        self._book = book
        self._base = base
        self._facts: dict[Callable[[b.Declaration], Any], dict[str, Any]] = {}
        self._merkle = Merkle(self.leads_to, self._own_digest)
        self._as_seen: dict[str, bytes] = {}
        self._words_fingerprints: dict[str, bytes] = {}

    def by_sources(self, key: object, work: Callable[[], T], reducers: Reducers = WITHOUT_SPANS) -> T:
        """Work that may draw on anything in the book, and so is done again after any edit."""
        return self.memory.get((self.sources, key), work, reducers) if self.sources else work()

    def by_logic(
        self,
        key: object,
        names: Iterable[str],
        work: Callable[[], T],
        given: object = None,
        reducers: Reducers = WITHOUT_SPANS,
    ) -> T:
        """Work that draws only on the `key`, and on the logic that these declarations reach.

        It serves every book, and every state of this one, in which that is the same.
        """
        if not self.memory.keeps:
            return work()
        return self.memory.get((key, self.fingerprint(names)), work, reducers, given)

    def by_own_logic(self, key: object, name: str, work: Callable[[], T]) -> T:
        """Like `by_logic` for one declaration, but the work never follows a call beyond the callee's inputs.

        So it outlasts an edit to something that is reached only through other rules.
        """
        return self.memory.get((key, self.own_fingerprint(name)), work) if self.memory.keeps else work()

    def by_words(self, key: object, name: str, work: Callable[[], T]) -> T:
        """Work that draws only on the `key`, one declaration with its prose and examples, and their logic."""
        return self.memory.get((key, self.words_fingerprint(name)), work) if self.memory.keeps else work()

    def by_words_and_figures(
        self, key: object, name: str, figures: Callable[[], bytes], work: Callable[[], T]
    ) -> T:
        """Like `by_words`, where `figures` gives a digest of every figure that the work is told.

        So it outlasts an edit to a number that the declaration reaches only deep within other rules.
        """

        def address() -> bytes:
            mentions = self.fact(words_summary_of, name).mentions
            declared = [it for it in mentions if it in self._book.declarations]
            near = [self.own_fingerprint(it) + self.as_callers_see(it) for it in declared]
            far = [self._without_numbers.of(it) for it in declared]
            return digest(key, figures(), self._words_digest(name), near, far)

        if not self.memory.keeps:
            return work()
        return self.memory.get(self.by_words(("address", key), name, address), work)

    def fact(self, find: Callable[[b.Declaration], T], name: str) -> T:
        """What a function finds in one declaration alone. Those of a whole book are remembered together."""
        if self._base and self._is_inherited(name):
            return self._base.fact(find, name)
        if find not in self._facts:
            self._facts[find] = {}
            if self.sources and self.memory.keeps:
                own = (it for it in self._book.declarations.values() if not self._is_inherited(it.name))
                self._facts[find] = self.by_sources(find, lambda: {it.name: find(it) for it in own})
        facts = self._facts[find]
        if name not in facts:
            facts[name] = find(self._book.declarations[name])
        found: T = facts[name]
        return found

    def _is_inherited(self, name: str) -> bool:
        inherited = self._base._book.declarations if self._base else {}
        return inherited.get(name) is self._book.declarations[name]

    def is_as_in_base(self, name: str) -> bool:
        """Whether it is the very declaration of the extended book, and reaches nothing that differs."""
        return self._is_inherited(name) and self.works_as_in_base(name)

    def works_as_in_base(self, *names: str) -> bool:
        """Whether their logic, and that of all that they reach, is as in the extended book."""
        base = self._base
        return base is not None and all(self._fingerprint(it) == base._fingerprint(it) for it in names)

    def fingerprint(self, names: Iterable[str]) -> bytes:
        """A Merkle digest of the logic of these declarations, and of all that they reach."""
        return hashlib.sha256(b"".join(map(self._fingerprint, sorted(names)))).digest()

    def own_fingerprint(self, name: str) -> bytes:
        """Of one declaration's logic, and of what it names as far as their inputs."""
        seen = [self._own_digest(name), *map(self.as_callers_see, self.leads_to(name))]
        return hashlib.sha256(b"".join(seen)).digest()

    def words_fingerprint(self, name: str) -> bytes:
        """Of all that is printed of a declaration."""
        if name not in self._words_fingerprints:
            logic = self.fingerprint(self.fact(words_summary_of, name).mentions)
            self._words_fingerprints[name] = hashlib.sha256(self._words_digest(name) + logic).digest()
        return self._words_fingerprints[name]

    def _words_digest(self, name: str) -> bytes:
        said = self.fact(words_summary_of, name)
        titles = [self._patch_titles.get(patch) for patch in said.patch_links]
        return said.words + ascii((titles, self._is_in_english)).encode()

    def questions_digest(self) -> bytes:
        """Of every declaration's examples, `show` lines and calculator."""
        return digest([self.fact(words_summary_of, name).questions for name in self._book.declarations])

    def _fingerprint(self, name: str) -> bytes:
        return self._merkle.of(name) if name in self._book.declarations else bytes(32)

    def as_callers_see(self, name: str) -> bytes:
        """A fingerprint that leaves out what the body of a rule or table reaches."""
        if not isinstance(self._book.declarations[name], b.Rule | b.Table):
            return self._fingerprint(name)
        if name not in self._as_seen:
            self._as_seen[name] = self._own_digest(name) + self.fingerprint(
                self._summary(name).inputs_lead_to
            )
        return self._as_seen[name]

    def _summary(self, name: str) -> Summary:
        return self.fact(summary_of, name)

    def leads_to(self, name: str) -> list[str]:
        return [other for other in self._summary(name).leads_to if other in self._book.declarations]

    def _own_digest(self, name: str) -> bytes:
        """Of the declaration, and of what the rest of the book has to say about it."""
        declarations, summary = self._book.declarations, self._summary(name)
        declaration = declarations[name]
        namesakes = [declarations[other] for other in summary.namesakes if other in declarations]
        is_prose_only = isinstance(declaration, b.Special) and not walk.is_executable(declaration)
        setting = (
            [(it.name, type(it).__name__, it.title) for it in namesakes],
            [self._book.aliases.get(former) for former in declaration.former_names],
            is_prose_only and name in self._asked_about,
            isinstance(declaration, b.Effect) and self._is_in_english,
        )
        return summary.logic + ascii(setting).encode()

    @cached_property
    def _without_numbers(self) -> Merkle:
        """Fingerprints that know the type of a `value` that is a number, but not which number it is."""

        def number(name: str) -> bytes | None:
            value = self._book.declarations[name]
            if isinstance(value, b.Value) and isinstance(value.value.type, t.Whole | t.Fractional):
                return digest(value.title, value.value.type)
            return None

        def leads_to(name: str) -> list[str]:
            return [] if number(name) or self.works_as_in_base(name) else self.leads_to(name)

        def own_digest(name: str) -> bytes:
            if self.works_as_in_base(name):
                return self._fingerprint(name)
            return number(name) or self._own_digest(name)

        return Merkle(leads_to, own_digest)

    @cached_property
    def _asked_about(self) -> set[str]:
        return {special for name in self._book.declarations for special in self._summary(name).asks_about}

    @cached_property
    def _is_in_english(self) -> bool:
        from rulewright.english.articles import is_in_english  # slow to import, and a roll needs none

        return is_in_english(self._book)

    @cached_property
    def _patch_titles(self) -> dict[str, str]:
        own = {patch.ref.name: patch.ref.title for patch in reversed(self._book.patches)}
        return (self._base._patch_titles if self._base else {}) | own
