"""Memoises the rules that roll nothing, so that a roll works out each profile only once.

A memo must not show. Its keys are values that cannot change, each input has one type, and failures are not
kept. An answer is charged the work that it first took, so the limit on work falls where it would without it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast
from weakref import WeakSet

from .limits import Budget, _running

F = TypeVar("F", bound=Callable[..., Any])

MOST_HELD = 1_000_000  # by all memos together, in the items of lists and the characters of texts
_SIZE_OF_AN_ANSWER = 50  # with its key, and its share of the records in both
_SIZED = tuple, str
_LONGEST_KEY = 16  # items of a list, each of which is hashed at every call


class _Memos:
    """A count of entries says little of their size, so all are emptied once they may hold too much."""

    def __init__(self) -> None:
        self._functions: WeakSet[Any] = WeakSet()  # weak, so that a book can be freed
        self._lock = threading.Lock()
        self._held = 0  # a lost update between threads only delays the emptying a little

    def add(self, function: object) -> None:
        with self._lock:
            self._functions.add(function)

    def hold(self, size: int) -> None:
        """Is told of whatever a memo may come to hold."""
        self._held += size
        if self._held > MOST_HELD:
            self.clear()

    def clear(self) -> None:
        with self._lock:
            self._held = 0
            functions = list(self._functions)
        for function in functions:
            function.cache_clear()


memos = _Memos()


def cached(most: int) -> Callable[[F], F]:
    """An `lru_cache` that is emptied with the memos."""

    def decorate(function: F) -> F:
        found = lru_cache(maxsize=most)(function)
        memos.add(found)
        return cast(F, found)

    return decorate


def memoised(rule: F) -> F:
    answers: dict[tuple[object, ...], tuple[object, int]] = {}

    @wraps(rule)
    def answer(*arguments: object, **named: object) -> object:
        budget = _running.budget
        if budget is None or type(budget) is not Budget:  # exact odds have memos and a measure of their own
            return rule(*arguments, **named)
        key = (*arguments, *named.items()) if named else arguments
        before = budget.spent
        if known := answers.get(key):
            value, work = known
            if before + work <= budget.next_check:
                budget.spent = before + work
                return value
            if before + work <= budget.work:
                budget.spent = before + work
                budget.check(budget.where)
                return value
            # It passes the limit, and must fail at the place where it would have.
        before -= budget.one_off
        value = rule(*arguments, **named)
        answers[key] = value, budget.spent - budget.one_off - before
        memos.hold(_SIZE_OF_AN_ANSWER + len(value) if isinstance(value, _SIZED) else _SIZE_OF_AN_ANSWER)
        return value

    vars(answer)["cache_clear"] = answers.clear
    memos.add(answer)
    return cast(F, answer)


def memoised_if_short(rule: F) -> F:
    """For a rule that takes lists. A long one could cost more to look up than the rule does to work out."""
    remembering = memoised(rule)

    @wraps(rule)
    def answer(*arguments: object, **named: object) -> object:
        for argument in (*arguments, *named.values()) if named else arguments:
            if type(argument) is tuple and len(argument) > _LONGEST_KEY:
                return rule(*arguments, **named)
        return remembering(*arguments, **named)

    return cast(F, answer)
