"""Memoisation that outlasts a run: a result is stored under a digest of all that it was made from."""

from __future__ import annotations

import hashlib
import marshal
import os
import pickle
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rulewright.diagnostics import limits
from rulewright.storage.cache import cache_folder, compiler_digest
from rulewright.storage.pickling import FOR_DIGESTS, WITHOUT_SPANS, Reducers, keeping_spans, pickled

if TYPE_CHECKING:
    from rulewright.storage.database import Database

T = TypeVar("T")
_given: ContextVar[Any] = ContextVar("given")


# For a tree of one file, whose `Source` is `given` and so need not be stored.
IN_GIVEN_SOURCE = keeping_spans(lambda source: (given, ()))


def given() -> Any:
    """For a reducer to call as it is unpickled: what the caller of `Memory.get` has `given`."""
    return _given.get()


def digest(*parts: object) -> bytes:
    """Of data and trees, wherever they were written. A set has no order, so it must be sorted first."""
    try:
        # Plain data, as most keys are, takes a third of the time. Version 2 marks no objects as shared.
        return hashlib.sha256(marshal.dumps(cast(Any, parts), 2)).digest()
    except ValueError:
        return _digest_of_trees(parts)


def _digest_of_trees(parts: object) -> bytes:
    try:
        return hashlib.sha256(pickled(parts, FOR_DIGESTS)).digest()
    except (RecursionError, ValueError):  # too deep to pickle, so it is like nothing else
        return os.urandom(32)


class Memory:
    """Without a database it keeps nothing."""

    def __init__(self, database: Database | None = None) -> None:
        self._database = database
        self.spoilings = 0
        self.keeps = database is not None
        if database:
            weakref.finalize(self, database.close)

    @classmethod
    def at(cls, path: Path | None) -> Memory:
        """Without a `path`, or if that cannot be used, it lasts only as long as this process wants it."""
        with suppress(ImportError):  # Python can be built without SQLite
            from rulewright.storage.database import Database

            for place in path, None:
                with suppress(OSError):
                    return cls(Database(place))
        return cls()

    @classmethod
    def in_cache(cls) -> Memory:
        return cls.at(cache_folder() / "work" / "work.sqlite")

    @property
    def path(self) -> Path | None:
        """Where another process can open it."""
        return self._database.path if self._database else None

    def get(
        self, key: object, work: Callable[[], T], reducers: Reducers = WITHOUT_SPANS, given: object = None
    ) -> T:
        """What `work` gives, which must depend on nothing but the compiler and the `key`.

        It is unpickled even when it is new, so that a first run and a later one have the very same.
        """
        if self._database is None:
            return work()
        name = digest(self._salt, key)
        content = self._database.get(name)
        if content is None:
            spoilings, made = self.spoilings, work()
            try:
                content = pickled(made, reducers)
            except RecursionError:
                return made
            if self.spoilings == spoilings:
                self._database.put(name, content)
        before = _given.set(given)
        try:
            value: T = pickle.loads(content)
        finally:
            _given.reset(before)
        return value

    def recall(self, key: object) -> Any:
        """What `remember` was given, or None. These two are for work that `get` cannot be handed."""
        content = self._database.get(digest(self._salt, key)) if self._database else None
        return None if content is None else pickle.loads(content)

    def remember(self, key: object, value: object) -> None:
        if self._database:
            self._database.put(digest(self._salt, key), pickled(value))

    def has(self, key: object) -> bool:
        return self._database is not None and self._database.get(digest(self._salt, key)) is not None

    def save(self) -> None:
        """Lets other processes find all that has been remembered so far."""
        if self._database:
            self._database.save()

    def busy(self) -> AbstractContextManager[None]:
        """For a stretch of work that recalls much, and never waits for a person."""
        return self._database.busy() if self._database else nullcontext()

    def spoil(self) -> None:
        """Keeps none of the work in hand. It has met a limit, which another run might not."""
        self.spoilings += 1

    @cached_property
    def _salt(self) -> bytes:
        figures = sorted((name, value) for name, value in vars(limits).items() if name.isupper())
        return digest(compiler_digest(), figures)


NO_MEMORY = Memory()
