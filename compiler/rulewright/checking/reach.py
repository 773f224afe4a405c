"""The least and the most that a number can be, and sums done with such pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

# None is "nothing is known", as of a plain `number`. Infinity is "declared to have no end", as of `1+`.
Bound = int | Fraction | float | None

_TOO_LARGE = 10**30


class Reach(NamedTuple):
    low: Bound
    high: Bound

    @property
    def only(self) -> int | Fraction | None:
        return self.low if self.low == self.high and isinstance(self.low, int | Fraction) else None

    def negated(self) -> Reach:
        return Reach(None if self.high is None else -self.high, None if self.low is None else -self.low)

    def plus(self, other: Reach) -> Reach:
        low, high = (
            None if a is None or b is None else _kept(a + b) for a, b in zip(self, other, strict=True)
        )
        return Reach(low, high)

    def times(self, other: Reach) -> Reach:
        corners = [a * b if a and b else 0 for a in self for b in other if a is not None and b is not None]
        return Reach(_kept(min(corners)), _kept(max(corners))) if len(corners) == 4 else UNKNOWN

    def combined(self, operator: str, other: Reach) -> Reach:
        if operator in "+-":
            return self.plus(other if operator == "+" else other.negated())
        if operator == "*":
            return self.times(other)
        return self.times(exactly(1 / Fraction(other.only))) if other.only else UNKNOWN

    def rounded(self, rounding: Callable[[int | Fraction], int]) -> Reach:
        low, high = (rounding(end) if isinstance(end, int | Fraction) else end for end in self)
        return Reach(low, high)

    def at_least_zero(self) -> Reach:
        low, high = (None if end is None else max(end, 0) for end in self)
        return Reach(low, high)

    def within(self, limits: Reach) -> Reach:
        return Reach(_best(max, [self.low, limits.low]), _best(min, [self.high, limits.high]))

    def narrowed(self, operator: str, other: Reach) -> Reach:
        """What is left of a whole number's reach where `number OPERATOR other` holds."""
        if operator == "!=":
            low, high = self
            if other.only is None or not isinstance(other.only, int):
                return self
            return Reach(
                other.only + 1 if low == other.only else low, other.only - 1 if high == other.only else high
            )
        step = exactly(0 if "=" in operator else 1)
        # Where the other side is unknown, the test may well have been the guard that keeps it in range.
        low, high = self
        if operator in (">", ">=", "=="):
            bound = other.plus(step).low
            low = None if bound is None or low is None else max(low, bound)
        if operator in ("<", "<=", "=="):
            bound = other.plus(step.negated()).high
            high = None if bound is None or high is None else min(high, bound)
        return Reach(low, high)


UNKNOWN = Reach(None, None)


def exactly(number: int | Fraction) -> Reach:
    return Reach(number, number)


def _kept(end: int | Fraction | float) -> Bound:
    """Gives up on what has grown absurd, as a number squared over and over does."""
    if isinstance(end, float):
        return end if end in (inf, -inf) else None
    return end if -_TOO_LARGE < end < _TOO_LARGE and end.denominator < _TOO_LARGE else None


def _best(choose: Callable[[list[int | Fraction | float]], Bound], ends: Iterable[Bound]) -> Bound:
    known = [end for end in ends if end is not None]
    return choose(known) if known else None


def _worst(choose: Callable[[list[int | Fraction | float]], Bound], ends: Sequence[Bound]) -> Bound:
    return None if None in ends else _best(choose, ends)


def union(reaches: Iterable[Reach]) -> Reach:
    possible = [r for r in reaches if r.low is None or r.high is None or r.low <= r.high]
    return Reach(_worst(min, [r.low for r in possible]), _worst(max, [r.high for r in possible]))


def smallest(reaches: Sequence[Reach]) -> Reach:
    return Reach(_worst(min, [r.low for r in reaches]), _best(min, [r.high for r in reaches]))


def largest(reaches: Sequence[Reach]) -> Reach:
    return Reach(_best(max, [r.low for r in reaches]), _worst(max, [r.high for r in reaches]))
