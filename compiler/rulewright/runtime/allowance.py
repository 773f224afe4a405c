"""The budget of states for one question of odds, and the caches that questions share."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakSet

from .collector import collector
from .errors import LimitError, RuleError
from .limits import Budget, _running, past
from .meters import peak_memory, present_memory, processor_time
from .odds import Odds
from .stopping import most_trials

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
_SECONDS_BETWEEN_MEASURES = 0.004  # the processor's clock and the memory are slow to read
_STATES_BETWEEN_TRIMS = 1 << 19
_A_QUESTION = 64  # states, for the answers that even the smallest leaves in the caches
_STRETCH = 256
_BYTES_TO_PRINT = 50  # for each state of the budget, at the least that a whole document in memory would take
_FEW_TRIALS, _MANY_TRIALS = 1000, 100_000
_SOON = 10.0  # seconds


class BudgetError(LimitError):
    """Exact odds would take more states than the budget allows. They can still be estimated."""

    def advised(self, roll: Callable[[], object] | None) -> BudgetError:
        """With as many trials as `roll` would soon finish. None is for a question that takes odds itself."""
        if roll is None:
            advice = f"leave out `chance` and `mean`, and {_estimating(_FEW_TRIALS)}"
        else:
            advice = _estimating(_trials_soon_done(roll))
        return BudgetError(self.reason.replace(_estimating(_MANY_TRIALS), advice), self.where)


def _estimating(trials: int) -> str:
    """With the finest round precision that takes about so many trials."""
    percent = next((each for each in (0.5, 1, 2, 3, 5) if most_trials(each / 100) < 1.5 * trials), 10)
    return f"estimate the odds with `--within {percent}%` or `--trials {trials}` (in Python, `simulate`)"


def _trials_soon_done(roll: Callable[[], object]) -> int:
    """A round number, by the pace of a few rolls."""
    soon = min(_SOON, (_running.seconds or _SOON * 2) / 2)
    started, rolls = time.monotonic(), 0
    with suppress(RuleError):
        while rolls < _FEW_TRIALS and time.monotonic() - started < soon / 50:
            roll()
            rolls += 1
    most = min(_MANY_TRIALS, soon * max(rolls, 1) / max(time.monotonic() - started, 1e-6))
    round_numbers: list[int] = [figure * 10**power for power in range(6) for figure in (1, 2, 5)]
    return max(number for number in round_numbers if number <= max(most, 1))


class _Question(Budget):
    """Counts states. As a `Budget` it is also told of the question's work that rolls nothing."""

    __slots__ = ("left", "look_at", "measure_at", "start", "states", "trim_at", "young")

    def __init__(self, states: int) -> None:
        super().__init__("")
        self.left = self.states = states
        self.look_at = states - _STATES_BETWEEN_LOOKS if states > _STATES_BETWEEN_LOOKS else states
        self.measure_at = 0.0  # by the wall clock; 0 until the question has proved large
        self.start: tuple[float, int] | None = None  # the processor time and memory, when first measured
        self.trim_at = 0
        self.young = 0  # the garbage collector's threshold, if this question has raised it

    def check(self, where: str) -> None:
        self.left -= self.spent // _OPERATIONS_A_STATE
        self.spent = 0
        self.look()

    def look(self) -> None:
        if self.left < 0:
            raise self.refusal(f"more than {self.states:,} states, which is the limit")
        now = time.monotonic()
        if not self.measure_at:
            self.prove_large(now)
        if self.deadline:
            self.keep_deadline()
        if now >= self.measure_at:
            self.measure()
            self.measure_at = now + _SECONDS_BETWEEN_MEASURES
        if self.left < self.trim_at:
            caches.trim()
            self.trim_at = self.left - _STATES_BETWEEN_TRIMS
        self.look_at = max(0, self.left - _STATES_BETWEEN_LOOKS)

    def prove_large(self, now: float) -> None:
        self.trim_at = self.left - _STATES_BETWEEN_TRIMS
        self.young = collector.slow_down()
        self.measure_at = now + _SECONDS_BETWEEN_MEASURES

    def measure(self) -> None:
        started, before = self.start = self.start or (processor_time(), present_memory())
        allowed = MOST_SECONDS + (self.states - self.left) * _SECONDS_A_STATE
        if not self.deadline and processor_time() - started > allowed:
            raise self.refusal("too long")
        most = before + max(self.states, STATE_BUDGET) * _BYTES_A_STATE
        if peak_memory() > most and present_memory() > most:
            raise self.refusal("too much memory")

    def keep_deadline(self) -> None:
        if time.monotonic() > self.deadline:
            raise self.refusal(past(self.seconds))

    def refusal(self, cost: str) -> BudgetError:
        return BudgetError(
            f"Exact odds would take {cost}. Ask about fewer dice, models or rounds, "
            f"or {_estimating(_MANY_TRIALS)}.",
            self.where,
        )


class _Thread(threading.local):
    question: _Question | None = None

    def __init__(self) -> None:
        self.unused = _Question(STATE_BUDGET)  # a small question leaves it fit for the next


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


def timed(items: Iterable[T]) -> Iterable[T]:
    """A long loop that has been paid for beforehand, and must still end at the caller's time limit."""
    question = _thread.question
    if question is None or not question.deadline:
        return items

    def until_deadline() -> Iterator[T]:
        for item in items:
            question.keep_deadline()
            yield item

    return until_deadline()


class _Weighted(Protocol[T]):
    """What an answer needs of `weights.Weights`."""

    weights: Mapping[T, int]
    total: int


def ask(where: str, work_out: Callable[..., _Weighted[T]], *given: object) -> Odds[T]:
    """Answers a question within the budget. One that is asked by another shares that one's."""
    if _thread.question is not None:
        found = work_out(*given)
        return Odds(found.weights, found.total)
    if caches.spent > STATE_BUDGET // 4:
        caches.clear()
        collector.catch_up()
    question = _thread.question = _thread.unused
    question.where, question.spent = where, 0
    outer = _running.budget
    if _running.seconds is not None:
        question.seconds = _running.seconds
        question.deadline = time.monotonic() + question.seconds
        if outer is not None:  # a roll and the chances that it asks for share one deadline
            question.deadline = outer.deadline = outer.deadline or question.deadline
    # A roll that asks for a chance has a budget of its own, which is far too small for this.
    _running.budget = question
    try:
        found = work_out(*given)
        answer = Odds(found.weights, found.total)
    except RecursionError:
        raise LimitError("Rules call one another too many levels deep.", where) from None
    except MemoryError:
        caches.clear()
        raise question.refusal("too much memory") from None
    finally:
        _thread.question, _running.budget = None, outer
        caches.spent += question.states - question.left + _A_QUESTION
        if question.measure_at or question.deadline or question.left < 0:
            _thread.unused = _Question(question.states)
            if question.young:
                collector.resume(question.young)
        else:
            question.left = question.states
    if outer is not None and question.measure_at:
        outer.check(where)
    return answer


def afford_printing(outcomes: int, denominator: int = 1, parts: int = 1) -> None:
    """Of outcomes that are printed one by one, each with so many `parts`, and a chance over `denominator`."""
    size = outcomes * (400 + 100 * parts + 2 * denominator.bit_length())
    if size > max(_thread.unused.states, STATE_BUDGET) * _BYTES_TO_PRINT:
        raise BudgetError(
            f"The {outcomes:,} outcomes and their chances are too much to print. "
            "Ask for less, such as the chance of reaching one number."
        )


def printed_in_time(items: Iterable[T]) -> Iterator[T]:
    seconds, started = _running.seconds, time.monotonic()
    for item in items:
        if seconds is not None and time.monotonic() - started > seconds:
            raise BudgetError(f"Printing every outcome would take {past(seconds)}.")
        yield item


@contextmanager
def state_budget(states: int) -> Iterator[None]:
    """Gives each question that this thread asks inside the block a budget of its own choosing."""
    if isinstance(states, bool) or not isinstance(states, int) or states < 1:
        raise RuleError(f"A budget is a whole number of states, 1 or more, not {states!r}.", "state_budget")
    before, _thread.unused = _thread.unused.states, _Question(states)
    try:
        yield
    finally:
        _thread.unused = _Question(before)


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
        self.spent = 0
        for function in self._all():
            function.cache_clear()

    def trim(self) -> None:
        """Empties those that are full. To keep each in order of use would slow every look-up."""
        for function in self._all():
            if function.cache_info().currsize > MOST_REMEMBERED:
                function.cache_clear()

    def _all(self) -> list[Any]:
        with self._lock:
            return list(self._functions)


caches = _Caches()


def remembered(function: F) -> F:
    """Keeps a function's answers, which callers must not change, until `caches` empties it."""
    cached = lru_cache(maxsize=None)(function)
    caches.add(cached)
    return cast(F, cached)


class _Answers(dict[Any, T]):
    """Those of a remembered function whose first inputs are fixed, by the others. It is quicker to read."""

    __slots__ = ("answer", "spread")

    answer: Callable[..., T]
    spread: bool

    def __missing__(self, key: Any) -> T:
        if len(self) > MOST_REMEMBERED:
            self.clear()
        found = self[key] = self.answer(*key) if self.spread else self.answer(key)
        return found


@remembered
def answers(function: Callable[..., T], others: int, *fixed: object) -> Mapping[Any, T]:
    found: _Answers[T] = _Answers()
    found.answer, found.spread = partial(function, *fixed), others > 1
    return found
