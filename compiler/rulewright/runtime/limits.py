"""What one roll may ask for. Every limit is far above real play; passing one is a quick `LimitError`."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, islice
from types import TracebackType
from typing import TypeVar

from .errors import LimitError, RuleError
from .meters import processor_time

MOST_DICE = 10_000  # in one pool
MOST_SIDES = 1_000_000
MOST_ITEMS = 100_000  # in one list or range
MOST_REPEATS = 100_000  # passes of one `repeat`
MOST_DIGITS = 1_000
MOST_CHARACTERS = 100_000  # in one text
MOST_PARTS = 1_000_000  # in one value: its items and fields, and theirs
MOST_LEVELS = 50  # of lists, records and effects within one another
MOST_WORK = 10_000_000  # operations in one roll
MOST_SECONDS = 5.0  # of processor time; it catches work on long lists, which counts for little

SMALL = 1 << 29  # Python compares numbers below this quickest
_TOO_LARGE = 10**MOST_DIGITS
_TOO_SMALL = -_TOO_LARGE
_WORK_BETWEEN_CHECKS = 4096
_WORK_IN_A_BATCH = 256
_SHORT_LIST = 100  # items, which are joined for nothing
_UNTIMED_SECONDS = 0.01

T = TypeVar("T")
U = TypeVar("U")
Number = TypeVar("Number", int, Fraction)


class _Running(threading.local):
    budget: Budget | None = None
    seconds: float | None = None  # the caller's `time_limit`


_running = _Running()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Gives each roll, question of odds and simulation in the block so many seconds, by the wall clock.

    It holds for this thread. With None, the usual limits hold.
    """
    if seconds is not None and (type(seconds) not in (int, float) or not 0 < seconds < 1e9):
        raise RuleError(f"A time limit is a number of seconds above 0, not {seconds!r}.", "time_limit")
    before, _running.seconds = _running.seconds, seconds
    try:
        yield
    finally:
        _running.seconds = before


def past(seconds: float) -> str:
    return f"more than {seconds:g} second{'' if seconds == 1 else 's'}, which is the limit"


def out_of_memory(where: str) -> LimitError:
    return LimitError("This takes more memory than there is.", where)


class Budget:
    """Bounds the work done inside a `with` block. Of nested budgets, the outermost counts."""

    __slots__ = ("deadline", "first_look", "next_check", "one_off", "seconds", "spent", "where", "work")

    def __init__(self, where: str, work: int = MOST_WORK, seconds: float = MOST_SECONDS) -> None:
        self.where = where
        self.work = work
        self.seconds = seconds
        self.spent = 0
        self.one_off = 0  # of what is spent
        self.next_check = _WORK_BETWEEN_CHECKS
        self.deadline = self.first_look = 0.0

    def __enter__(self) -> Budget:
        if _running.budget is None:
            _running.budget = self
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, frames: TracebackType | None
    ) -> None:
        if _running.budget is self:
            _running.budget = None
            if kind is RecursionError:
                raise LimitError("Rules call one another too many levels deep.", self.where) from None
            if kind is MemoryError:
                raise out_of_memory(self.where) from None
            # Python refuses to write out a number that steady adding has made thousands of digits long.
            if kind is ValueError and "integer string conversion" in str(error):
                raise _too_many_digits(self.where) from None

    def spend(self, work: int, where: str) -> None:
        self.spent += work
        if self.spent > self.next_check:
            self.check(where or self.where)

    def check(self, where: str) -> None:
        if self.spent > self.work:
            raise LimitError(f"This takes more than {self.work:,} operations, which is the limit.", where)
        self.next_check = min(self.spent + _WORK_BETWEEN_CHECKS, self.work)
        now, seconds = time.monotonic(), _running.seconds
        if seconds is None:
            # The processor's clock is slow to read, and an ordinary roll ends before it is first needed.
            self.first_look = self.first_look or now
            if now - self.first_look < _UNTIMED_SECONDS:
                return
            now, seconds = processor_time(), self.seconds
        self.deadline = self.deadline or now + seconds
        if now > self.deadline:
            raise LimitError(f"This takes {past(seconds)}.", where)


def spend(work: int, where: str = "") -> None:
    budget = _running.budget
    if budget is not None:
        budget.spent += work
        if budget.spent > budget.next_check:
            budget.check(where or budget.where)


def one_off(work_out: Callable[[U], T], subject: U, where: str) -> T:
    """For work whose result is kept. A memoised rule that sets it off is not charged for it at each call."""
    budget = _running.budget
    if budget is None:
        with Budget(where):
            return work_out(subject)
    repeatable = budget.spent - budget.one_off
    found = work_out(subject)
    budget.one_off = budget.spent - repeatable
    return found


def each(items: Sequence[T], where: str, work: int) -> Iterable[T]:
    """The items of a loop, every pass of which is about `work` operations."""
    if not items:
        return items
    total = len(items) * work
    if total > _WORK_BETWEEN_CHECKS:
        return chain.from_iterable(_paid_in_batches(items, where, work))
    if (budget := _running.budget) is not None:
        budget.spend(total + 1, where)
    return items


def _paid_in_batches(items: Sequence[T], where: str, work: int) -> Iterator[Sequence[T]]:
    """So that a loop that ends early pays for little more than it has done."""
    size = max(1, _WORK_IN_A_BATCH // work)
    budget = _running.budget or Budget(where)  # a rule that needs none must still keep to the clock
    for start in range(0, len(items), size):
        budget.spend(size * work, where)
        yield items[start : start + size]


def times(count: int, where: str, work: int) -> Iterable[int]:
    """The passes of `count times ...`."""
    if count > MOST_ITEMS:
        raise too_long(where)
    return each(range(count), where, work)


def passes(count: int, where: str, work: int) -> Iterable[int]:
    """The passes of `repeat count times`."""
    if count > MOST_REPEATS:
        raise too_many_passes(where)
    return each(range(count), where, work)


def span(low: int, high: int, where: str) -> range:
    """The numbers of `low..high`."""
    if high - low >= MOST_ITEMS:
        raise too_long(where)
    spend(max(0, high - low), where)
    return range(low, high + 1)


def listed(items: Iterable[T], where: str) -> tuple[T, ...]:
    """A list that is made by several loops, and may therefore be longer than any of them."""
    found = tuple(islice(items, MOST_ITEMS + 1))
    if len(found) > MOST_ITEMS:
        raise too_long(where)
    return found


def joined(first: tuple[T, ...], second: tuple[T, ...], where: str) -> tuple[T, ...]:
    if len(first) + len(second) > _SHORT_LIST:
        after(len(first), second, where)
    return first + second


def after(count: int, items: tuple[T, ...], where: str) -> tuple[T, ...]:
    """Items that are about to be joined to so many others."""
    length = count + len(items)
    if length > _SHORT_LIST:
        if length > MOST_ITEMS:
            raise too_long(where)
        spend(length, where)
    return items


def too_long(where: str) -> LimitError:
    return LimitError(f"A list can hold at most {MOST_ITEMS:,} items.", where)


def too_many_dice(where: str) -> LimitError:
    return LimitError(f"A pool can hold at most {MOST_DICE:,} dice.", where)


def too_many_passes(where: str) -> LimitError:
    return LimitError(f"A `repeat` can make at most {MOST_REPEATS:,} passes.", where)


def limited(number: Number, where: str) -> Number:
    """A product or quotient, unless it has grown beyond all use."""
    if type(number) is int and -SMALL < number < SMALL:
        return number
    if _TOO_SMALL < number.numerator < _TOO_LARGE and number.denominator < _TOO_LARGE:
        return number
    raise _too_many_digits(where)


def _too_many_digits(where: str) -> LimitError:
    return LimitError(f"A number can have at most {MOST_DIGITS:,} digits.", where)


def parts_of(text: str) -> int:
    return len(text) // 10


def short(text: str, where: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"A text can hold at most {MOST_CHARACTERS:,} characters.", where)
    spend(parts_of(text), where)
    return text
