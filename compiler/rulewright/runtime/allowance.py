"""The budget of states for one question of odds, and the caches that questions share."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakSet

from .errors import LimitError, RuleError
from .limits import Budget, _running
from .odds import Odds

if TYPE_CHECKING:
    from .weights import Weights

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

STATE_BUDGET = 20_000_000
MOST_REMEMBERED = 1 << 17  # answers, for each function

# The clock and the memory only catch states that are each very slow or very large. A state earns more of
# both than an ordinary one takes on a slow machine, so an ordinary question has the same fate everywhere.
MOST_SECONDS = 5.0
_SECONDS_A_STATE = 2e-6
_BYTES_A_STATE = 28
_OPERATIONS_A_STATE = 2
_STATES_BETWEEN_LOOKS = 4096
_STRETCH = 256


class BudgetError(LimitError):
    """Exact odds would take more states than the budget allows. They can still be estimated."""


class _Question(Budget):
    """Counts states. As a `Budget` it is also told of the question's work that rolls nothing."""

    __slots__ = ("left", "look_at", "start", "states")

    left: int
    look_at: int
    start: tuple[float, int] | None  # the clock and the peak of memory, once the question has proved large
    states: int

    def check(self, where: str) -> None:
        self.left -= self.spent // _OPERATIONS_A_STATE
        self.spent = 0
        self.look()

    def look(self) -> None:
        if self.left < 0:
            raise self.refusal(f"more than {self.states:,} states, which is the limit")
        now, memory = time.thread_time(), _peak_memory()
        started, before = self.start = self.start or (now, memory)
        if now - started > MOST_SECONDS + (self.states - self.left) * _SECONDS_A_STATE:
            raise self.refusal("too long")
        if memory - before > max(self.states, STATE_BUDGET) * _BYTES_A_STATE:
            raise self.refusal("too much memory")
        self.look_at = max(0, self.left - _STATES_BETWEEN_LOOKS)

    def refusal(self, cost: str) -> BudgetError:
        return BudgetError(
            f"Exact odds would take {cost}. Ask about fewer dice, models or rounds, "
            "or estimate the odds with `--trials 100000` (in Python, `simulate`).",
            self.where,
        )


def _peak_memory() -> int:
    """In bytes; 0 where the system does not tell."""
    if sys.platform == "win32":
        return 0
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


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


def afford(states: int) -> None:
    """Refuses at once what could not be paid for to its end."""
    if _thread.question is not None and states > _thread.question.left:
        spend(states)


def paced(items: Collection[T], states_each: int) -> Iterable[T]:
    """Pays for a loop as it goes, so that the clock and the memory are watched."""
    if len(items) <= _STRETCH:
        spend(len(items) * states_each)
        return items
    afford(len(items) * states_each)

    def stretches(rest: Iterator[T]) -> Iterator[list[T]]:
        while stretch := list(islice(rest, _STRETCH)):
            spend(len(stretch) * states_each)
            yield stretch

    return chain.from_iterable(stretches(iter(items)))


def ask(where: str, work_out: Callable[[], Weights[T]]) -> Odds[T]:
    """Answers a question within the budget. One that is asked by another shares that one's."""
    if _thread.question is not None:
        found = work_out()
        return Odds(found.weights, found.total)
    if caches.spent > STATE_BUDGET // 4:
        caches.clear()
    states = _thread.states
    question = _thread.question = _Question(where)
    question.left = question.look_at = question.states = states
    question.start = None
    if states > _STATES_BETWEEN_LOOKS:
        question.look_at -= _STATES_BETWEEN_LOOKS
    # A roll that asks for a chance has a budget of its own, which is far too small for this.
    outer, _running.budget = _running.budget, question
    try:
        found = work_out()
        answer = Odds(found.weights, found.total)
    except RecursionError:
        raise LimitError("Rules call one another too many levels deep.", where) from None
    finally:
        _thread.question, _running.budget = None, outer
        caches.spent += states - question.left
    if outer is not None and question.start is not None:
        outer.check(where)
    return answer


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
