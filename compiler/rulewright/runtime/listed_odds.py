"""Distributions whose outcomes are not hashed and merged until something needs each only once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, product, starmap
from math import lcm
from operator import mul
from typing import TYPE_CHECKING, Any, TypeVar

from .allowance import paced, remembered, spend
from .weights import FEW, Scale, Weights, merged, pay_for_digits, size_of, storing, tallied

T = TypeVar("T")
Row = tuple[Any, ...]

MOST_ROWS = 4096  # that are kept before those which are alike are merged


class Listed(Weights[T]):
    """`rows` has the outcomes, and `ways` their weights. A row may be there more than once."""

    __slots__ = ("_once_each", "rows", "ways")

    def __init__(self, rows: Collection[Any], ways: Collection[int], total: int) -> None:
        self.rows, self.ways, self.total = rows, ways, total
        self._once_each: Weights[Any] | None = None
        if len(rows) > MOST_ROWS:
            once_each = self.once_each().weights
            self.rows, self.ways = once_each.keys(), once_each.values()

    def once_each(self) -> Weights[Any]:
        if self._once_each is None:
            self._once_each = tallied(merged(self.rows, self.ways), self.total)
        return self._once_each

    if not TYPE_CHECKING:

        @property
        def weights(self):
            return self.once_each().weights


def outcomes(source: Weights[T]) -> Iterable[T]:
    """For a loop that is about to list a row for each."""
    found: Collection[T] = source.rows if type(source) is Listed else source.weights
    return found if len(found) <= FEW else paced(found, 3)


def to_cross(first: Weights[T], second: Weights[Any]) -> Iterable[T]:
    """The outcomes of `first`, for a loop that is about to list a row for each with each of `second`."""
    bits = first.total.bit_length() + second.total.bit_length()
    return paced(first.weights, storing(len(second.weights), bits))


def one_for_each_pair(first: Weights[Any], second: Weights[Any], rows: list[T]) -> Weights[T]:
    """From the rows that were listed for the pairs of `to_cross`."""
    if first.total == 1:
        return Listed(rows, second.weights.values(), second.total)
    if second.total == 1:
        return Listed(rows, first.weights.values(), first.total)
    ways = list(starmap(mul, product(first.weights.values(), second.weights.values())))
    total = first.total * second.total
    pay_for_digits(total)
    return Listed(rows, ways, total)


def mix_as_they_come(parts: Iterator[tuple[Weights[T], int]], out_of: int) -> Weights[T]:
    """As `mix`, but that few parts are held at once. Short lists are only put end to end."""
    held: list[tuple[Listed[T], int]] = []
    count = 0
    for part, weight in parts:
        if type(part) is not Listed or (count := count + len(part.rows)) > MOST_ROWS:
            return _merged_as_they_come(chain(held, [(part, weight)], parts), out_of)
        held.append((part, weight))
    return _short_lists(tuple(held), out_of)


@remembered
def _short_lists(parts: Sequence[tuple[Listed[T], int]], out_of: int) -> Weights[T]:
    return Listed(*end_to_end(parts, out_of))


def end_to_end(parts: Sequence[tuple[Listed[Any], int]], out_of: int) -> tuple[list[Any], list[int], int]:
    """The rows of a mixture, their weights and its total."""
    rows: list[Any] = []
    ways: list[int] = []
    scale = lcm(*{part.total for part, _ in parts})
    for part, weight in parts:
        share = weight * (scale // part.total)
        rows += part.rows
        for each in part.ways:
            ways.append(share * each)
    total = out_of * scale
    spend(len(rows) * (1 + size_of(total)))
    pay_for_digits(total)
    return rows, ways, total


def _merged_as_they_come(parts: Iterable[tuple[Weights[T], int]], out_of: int) -> Weights[T]:
    found: dict[T, int] = {}
    scale = Scale(found)
    for part, weight in parts:
        share = scale.share(weight, part)
        for outcome, ways in part.weights.items():
            found[outcome] = found.get(outcome, 0) + share * ways
    return scale.over(out_of)
