"""The odds of lists. One whose items are rolled apart is kept as a description: see `item_folds.py`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import perm
from operator import add
from typing import Any, Generic, TypeVar

from .allowance import afford, spend
from .dice import allow_draw
from .limits import MOST_ITEMS, too_long
from .throws import Throw
from .values import Pool
from .weights import Lazy, Mixed, Weights, certain, storing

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


class Drawn(Lazy[tuple[T, ...]], Generic[T]):
    """`count` of some lists, each of which is there so many times, taken without putting back and joined."""

    __slots__ = ("count", "parts")

    def __init__(self, count: int, parts: Sequence[tuple[Weights[tuple[T, ...]], int]]) -> None:
        self.count = count
        self.parts = parts

    def listed(self) -> Weights[tuple[T, ...]]:
        """Every order."""
        afford(storing(perm(len(self.parts), min(self.count, len(self.parts), 20)), 0))
        size = sum([copies for _, copies in self.parts])
        orders: dict[tuple[int, ...], int] = {(): 1}
        for length in range(self.count):
            spend(storing(len(orders) * len(self.parts), 64 * length))
            orders = {
                (*order, at): ways * left
                for order, ways in orders.items()
                for at, (_, copies) in enumerate(self.parts)
                if (left := copies - order.count(at))
            }
        places = Weights(orders, perm(size, self.count))
        if (known := sure_parts(self)) is None:
            return places.then(lambda order: _end_to_end([(self.parts[at][0], 1) for at in order]))
        return places.map(
            lambda order: tuple([item for at in order for item in known[at][0]]), 4 + self.count
        )


def _sure(lists: Weights[tuple[T, ...]]) -> tuple[T, ...] | None:
    """The list, if no dice decide it."""
    return None if isinstance(lists, Lazy) or len(lists.weights) > 1 else next(iter(lists.weights))


def sure_parts(drawn: Drawn[T]) -> list[tuple[tuple[T, ...], int]] | None:
    found = [(items, copies) for part, copies in drawn.parts if (items := _sure(part)) is not None]
    return found if len(found) == len(drawn.parts) else None


def draw(count: int, items: Sequence[T], where: str) -> Weights[tuple[T, ...]]:
    allow_draw(count, len(items), where)
    if count < 1:
        return EMPTY
    spend(storing(len(items), 0))
    return Drawn(count, [(certain((item,)), copies) for item, copies in Counter(items).items()])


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
        return certain(tuple(known)) if known else EMPTY
    if known:
        found.append((certain(tuple(known)), 1))
    return found[0][0] if len(found) == 1 else Joined(found)


def for_each(items: Sequence[T], function: Callable[[T], Weights[tuple[U, ...]]]) -> Weights[tuple[U, ...]]:
    if len(items) == 1:
        return function(items[0])
    return joined(map(function, items)) if items else EMPTY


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
    if isinstance(lists, Drawn):
        spend(storing(len(lists.parts), 0))
        parts = [
            (
                function(*items) if (items := _sure(part)) and len(items) == 1 else _each(part, function),
                copies,
            )
            for part, copies in lists.parts
        ]
        return Drawn(lists.count, parts)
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
