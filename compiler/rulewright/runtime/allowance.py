"""The budget of states for one question of odds, and the caches that questions share."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakSet

from .errors import LimitError
from .limits import Budget
from .odds import Odds

if TYPE_CHECKING:
    from .weights import Weights

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

STATE_BUDGET = 20_000_000
MOST_REMEMBERED = 1 << 17  # answers, for each function

# The clock only catches states that are each very slow to work out: every state earns more time than an
# ordinary one takes on a slow machine, so an ordinary question has the same fate everywhere.
MOST_SECONDS = 5.0
_SECONDS_A_STATE = 2e-6
_STATES_BETWEEN_CHECKS = 4096


class BudgetError(LimitError):
    """Exact odds would take more states than the budget allows. They can still be estimated."""


class _Meter(threading.local):
    budget = STATE_BUDGET
    left = STATE_BUDGET
    next_check = 0
    started = 0.0
    running: Budget | None = None  # it bounds the question's work that rolls nothing

    def check(self) -> None:
        if self.running is None:  # only a test of the runtime itself works outside a question
            self.left = self.budget
            return
        if self.left < 0:
            raise self.refusal(f"more than {self.budget:,} states, which is the limit")
        now = time.thread_time()
        self.started = self.started or now
        self.running.deadline = self.started + MOST_SECONDS + (self.budget - self.left) * _SECONDS_A_STATE
        if now > self.running.deadline:
            raise self.refusal("too long")
        self.next_check = max(0, self.left - _STATES_BETWEEN_CHECKS)

    def refusal(self, limit: str) -> BudgetError:
        return BudgetError(
            f"Exact odds would take {limit}. Ask about fewer dice, models or rounds, "
            "or estimate the odds with `--trials 100000` (in Python, `simulate`).",
            self.running.where if self.running else "",
        )


_meter = _Meter()


def spend(states: int) -> None:
    """Pays for work before it is done, so that a question that is far too large stops at once."""
    left = _meter.left = _meter.left - states
    if left < _meter.next_check:
        _meter.check()


def ask(question: str, work_out: Callable[[], Weights[T]]) -> Odds[T]:
    """Answers a question within the budget. One that is asked by another shares that one's."""
    meter = _meter
    if meter.running is not None:
        found = work_out()
        return Odds(found.weights, found.total)
    if caches.spent > STATE_BUDGET // 4:
        caches.clear()
    budget = meter.left = meter.budget
    meter.next_check = max(0, budget - _STATES_BETWEEN_CHECKS)
    meter.started = 0.0
    running = meter.running = Budget(question, 5 * max(budget, STATE_BUDGET), MOST_SECONDS)
    try:
        with running:
            found = work_out()
            return Odds(found.weights, found.total)
    finally:
        meter.running = None
        caches.spent += budget - meter.left


@contextmanager
def state_budget(states: int) -> Iterator[None]:
    """Gives each question that this thread asks inside the block a budget of its own choosing."""
    if isinstance(states, bool) or not isinstance(states, int) or states < 1:
        raise ValueError(f"A budget is a whole number of states, 1 or more, not {states!r}.")
    before, _meter.budget = _meter.budget, states
    try:
        yield
    finally:
        _meter.budget = before


class _Caches:
    """A count of entries says little of their size, so all are also emptied after so much work."""

    def __init__(self) -> None:
        self._functions: WeakSet[Any] = WeakSet()
        self._lock = threading.Lock()
        self.spent = 0  # a lost update between threads only delays the emptying a little

    def add(self, function: object) -> None:
        with self._lock:
            self._functions.add(function)

    def clear(self) -> None:
        with self._lock:
            self.spent = 0
            functions = list(self._functions)
        for function in functions:
            function.cache_clear()


caches = _Caches()


def remembered(function: F) -> F:
    """Keeps a function's latest answers, which callers must not change."""
    cached = lru_cache(maxsize=MOST_REMEMBERED)(function)
    caches.add(cached)
    return cast(F, cached)
