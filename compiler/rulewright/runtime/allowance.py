"""The budget of states for one question of odds, and the caches that questions share."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakSet

from .errors import LimitError, RuleError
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
_STATES_BETWEEN_LOOKS = 4096


class BudgetError(LimitError):
    """Exact odds would take more states than the budget allows. They can still be estimated."""


class _Question(Budget):
    """Counts states. As a `Budget` it also bounds the question's work that rolls nothing."""

    __slots__ = ("left", "look_at", "started", "states")

    left: int
    look_at: int
    started: float
    states: int

    def look(self) -> None:
        if self.left < 0:
            raise self.refusal(f"more than {self.states:,} states, which is the limit")
        now = time.thread_time()
        self.started = self.started or now
        self.deadline = self.started + MOST_SECONDS + (self.states - self.left) * _SECONDS_A_STATE
        if now > self.deadline:
            raise self.refusal("too long")
        self.look_at = max(0, self.left - _STATES_BETWEEN_LOOKS)

    def refusal(self, cost: str) -> BudgetError:
        return BudgetError(
            f"Exact odds would take {cost}. Ask about fewer dice, models or rounds, "
            "or estimate the odds with `--trials 100000` (in Python, `simulate`).",
            self.where,
        )


class _Thread(threading.local):
    states = STATE_BUDGET
    question: _Question | None = None


_thread = _Thread()


def spend(states: int) -> None:
    """Pays for work before it is done, so that a question that is far too large stops at once."""
    question = _thread.question
    if question is not None:
        question.left -= states
        if question.left < question.look_at:
            question.look()


def ask(where: str, work_out: Callable[[], Weights[T]]) -> Odds[T]:
    """Answers a question within the budget. One that is asked by another shares that one's."""
    if _thread.question is not None:
        found = work_out()
        return Odds(found.weights, found.total)
    if caches.spent > STATE_BUDGET // 4:
        caches.clear()
    states = _thread.states
    question = _thread.question = _Question(where, 5 * (states + STATE_BUDGET), MOST_SECONDS)
    question.left = question.look_at = question.states = states
    question.started = 0.0
    if states > _STATES_BETWEEN_LOOKS:
        question.look_at -= _STATES_BETWEEN_LOOKS
    try:
        with question:
            found = work_out()
            return Odds(found.weights, found.total)
    finally:
        _thread.question = None
        caches.spent += states - question.left


@contextmanager
def state_budget(states: int) -> Iterator[None]:
    """Gives each question that this thread asks inside the block a budget of its own choosing."""
    if isinstance(states, bool) or not isinstance(states, int) or states < 1:
        raise RuleError(f"A budget is a whole number of states, 1 or more, not {states!r}.", "state_budget")
    before, _thread.states = _thread.states, states
    try:
        yield
    finally:
        _thread.states = before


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
