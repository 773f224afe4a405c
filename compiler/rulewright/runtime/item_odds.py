"""The odds of lists. One whose items are rolled apart is folded part by part, and seldom listed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from math import lcm
from operator import add
from typing import Any, Generic, TypeVar

from .allowance import spend
from .limits import MOST_ITEMS, too_long
from .sums import ZERO, plus, power
from .throws import Throw
from .values import Pool
from .weights import Lazy, Mixed, Weights, certain, size_of, storing

T = TypeVar("T")
U = TypeVar("U")

EMPTY: Weights[tuple[Any, ...]] = certain(())


class Repeated(Lazy[tuple[T, ...]], Generic[T]):
    """Separate outcomes of one item."""

    __slots__ = ("copies", "one")

    def __init__(self, one: Weights[T], copies: int) -> None:
        self.one = one
        self.copies = copies

    def listed(self) -> Weights[tuple[T, ...]]:
        return _end_to_end([(self.one.map(lambda item: (item,)), self.copies)])


class Joined(Lazy[tuple[T, ...]], Generic[T]):
    """Lists rolled apart, each so many times. `in_order` is for a whole that is not end to end."""

    __slots__ = ("in_order", "parts")

    def __init__(
        self,
        parts: Sequence[tuple[Weights[tuple[T, ...]], int]],
        in_order: Callable[[], Weights[tuple[T, ...]]] | None = None,
    ) -> None:
        self.parts = parts
        self.in_order = in_order

    def listed(self) -> Weights[tuple[T, ...]]:
        return _end_to_end(self.parts) if self.in_order is None else self.in_order()


def _end_to_end(parts: Sequence[tuple[Weights[tuple[T, ...]], int]]) -> Weights[tuple[T, ...]]:
    found: Weights[tuple[T, ...]] = EMPTY
    longest = 0
    for part, copies in parts:
        lengths = {len(items) for items in part.weights}
        if len(part.weights) == 1:
            spend(copies * _bulk(next(iter(part.weights))))
            part, lengths, copies = certain(next(iter(part.weights)) * copies), {max(lengths) * copies}, 1
        elif len(lengths) == 1:
            spend(storing(len(found.weights) * len(part.weights) ** min(copies, 64), 0))
        for _ in range(copies):
            longest += max(lengths)
            found = found.pair(part, add, 4 + longest)
    return found


def _bulk(items: tuple[object, ...]) -> int:
    return len(items) + sum([_bulk(item) for item in items if isinstance(item, tuple)])


def times(copies: int, one: Callable[[], Weights[T]], where: str = "") -> Weights[tuple[T, ...]]:
    if copies < 1:
        return EMPTY
    if copies > MOST_ITEMS:
        raise too_long(where)
    return Repeated(one(), copies)


def single(one: Weights[T]) -> Weights[tuple[T, ...]]:
    return Repeated(one, 1)


def joined(parts: Iterable[Weights[tuple[T, ...]]]) -> Weights[tuple[T, ...]]:
    found: list[tuple[Weights[tuple[T, ...]], int]] = []
    known: list[T] = []  # the latest items, while no dice decide them
    for part in parts:
        spend(storing(2, 0))
        if isinstance(part, Lazy) or len(part.weights) > 1:
            found += [(certain(tuple(known)), 1), (part, 1)] if known else [(part, 1)]
            known = []
        else:
            (items,) = part.weights
            spend(len(items))
            known += items
            if len(known) > MOST_ITEMS:
                raise too_long("")
    if not found:
        return certain(tuple(known))
    return Joined([*found, (certain(tuple(known)), 1)] if known else found)


def for_each(items: Iterable[T], function: Callable[[T], Weights[tuple[U, ...]]]) -> Weights[tuple[U, ...]]:
    return joined(map(function, items))


def each(
    lists: Weights[tuple[T, ...]], function: Callable[[T], Weights[tuple[U, ...]]]
) -> Weights[tuple[U, ...]]:
    """Puts what `function` gives in the place of each item."""
    # Every item that can come up is met before this returns, so `function` is not called at some later
    # time, when the variables that it reads may have moved on.
    return _each(lists, cache(function))


def _each(
    lists: Weights[tuple[T, ...]], function: Callable[[Any], Weights[tuple[U, ...]]]
) -> Weights[tuple[U, ...]]:
    def in_order() -> Weights[tuple[U, ...]]:
        return lists.then(lambda items: for_each(items, function))

    if isinstance(lists, Mixed):
        return lists.each(lambda part: _each(part, function))
    if isinstance(lists, Repeated):
        return Joined([(lists.one.then(function), lists.copies)])
    if isinstance(lists, Joined):
        parts = [(_each(part, function), copies) for part, copies in lists.parts]
        return Joined(parts, None if lists.in_order is None else in_order)
    return in_order()


def dice_in(pools: Weights[Pool]) -> Weights[tuple[int, ...]]:
    """A pool's dice, highest first."""

    def in_order() -> Weights[tuple[int, ...]]:
        return pools.map(lambda pool: pool.dice)

    if isinstance(pools, Mixed):
        return pools.each(dice_in)
    if isinstance(pools, Throw) and pools.unranked and pools.count:
        return Joined([(pools.die().map(lambda face: (face,) if face else ()), pools.count)], in_order)
    return in_order()


def _fold(
    lists: Weights[tuple[T, ...]],
    score: Callable[[tuple[T, ...]], U],
    together: Callable[[Weights[U], Weights[U]], Weights[U]],
    many: Callable[[Weights[U], int], Weights[U]],
) -> Weights[U]:
    """For a `score` that ignores the order of the items, and follows from the scores of the parts."""
    if isinstance(lists, Mixed):
        return lists.each(lambda part: _fold(part, score, together, many))
    if isinstance(lists, Repeated):
        return many(lists.one.map(lambda item: score((item,))), lists.copies)
    if not isinstance(lists, Joined):
        return lists.map(score, 1 + max(map(len, lists.weights)) // 8)
    alike: defaultdict[tuple[tuple[U, int], ...], int] = defaultdict(int)
    for part, copies in lists.parts:
        alike[tuple(_fold(part, score, together, many).weights.items())] += copies
    found: Weights[U] | None = None
    for weights, copies in alike.items():
        scores = many(Weights(dict(weights), sum([weight for _, weight in weights])), copies)
        found = scores if found is None else together(found, scores)
    return certain(score(())) if found is None else found


def sum_of(lists: Weights[tuple[int, ...]]) -> Weights[int]:
    """Of whole numbers; or of flags, the true ones."""
    if isinstance(lists, Repeated):
        return power(lists.one, lists.copies)
    return ZERO if lists is EMPTY else _fold(lists, sum, plus, power)


def sum_of_fractions(lists: Weights[tuple[Fraction, ...]]) -> Weights[Fraction]:
    """They are added as whole numbers of their smallest part."""

    def in_parts(work: Callable[..., Weights[int]], *operands: Weights[Fraction]) -> Weights[Fraction]:
        parts = lcm(*{outcome.denominator for each in operands for outcome in each.weights})
        wholes = [each.map(lambda outcome: int(outcome * parts), 8) for each in operands]
        return work(*wholes).map(lambda whole: Fraction(whole, parts), 8 * size_of(parts))

    return _fold(
        lists,
        lambda items: Fraction(sum(items)),
        partial(in_parts, plus),
        lambda one, copies: in_parts(partial(power, copies=copies), one),
    )


def length_of(lists: Weights[tuple[object, ...]]) -> Weights[int]:
    return _fold(lists, len, plus, power)


def boiled_down(
    lists: Weights[tuple[T, ...]], function: Callable[[tuple[Any, ...]], Any]
) -> Weights[tuple[T, ...]]:
    """Each list as the one item that `min`, `max`, `any`, `all` or `sum` makes of it; empty if it was."""

    def score(items: tuple[T, ...]) -> tuple[T, ...]:
        return (function(items),) if items else ()

    def together(left: Weights[tuple[T, ...]], right: Weights[tuple[T, ...]]) -> Weights[tuple[T, ...]]:
        return left.pair(right, lambda first, second: score(first + second), 8)

    def many(one: Weights[tuple[T, ...]], copies: int) -> Weights[tuple[T, ...]]:
        if copies == 1:
            return one.reduced()
        half = many(one, copies // 2)
        return together(together(half, half), one) if copies % 2 else together(half, half)

    return _fold(lists, score, together, many)


def tallies(lists: Weights[tuple[T, ...]], *scores: Callable[[T], int]) -> Weights[tuple[int, ...]]:
    """Several sums over the same items."""

    def score(items: tuple[T, ...]) -> tuple[int, ...]:
        return tuple([sum(map(one, items)) for one in scores])

    def together(left: Weights[tuple[int, ...]], right: Weights[tuple[int, ...]]) -> Weights[tuple[int, ...]]:
        return left.pair(right, lambda first, second: tuple(map(add, first, second)), 3)

    return _fold(lists, score, together, _power_of_tallies)


def _power_of_tallies(one: Weights[tuple[int, ...]], copies: int) -> Weights[tuple[int, ...]]:
    """The tallies are added as the digits of one number, in bases so large that nothing is carried."""
    columns = [
        (min(column), (max(column) - min(column)) * copies + 1) for column in zip(*one.weights, strict=True)
    ]

    def pack(values: tuple[int, ...]) -> int:
        number = 0
        for value, (low, base) in zip(values, columns, strict=True):
            number = number * base + value - low
        return number

    def unpack(number: int) -> tuple[int, ...]:
        values = []
        for low, base in reversed(columns):
            number, digit = divmod(number, base)
            values.append(digit + low * copies)
        return tuple(reversed(values))

    return power(one.map(pack), copies).map(unpack, 4)
