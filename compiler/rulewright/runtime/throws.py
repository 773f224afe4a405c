"""The odds of pools. A pool is kept as a description of its dice until something is read from it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from math import comb
from typing import Literal

from .allowance import remembered, spend
from .limits import MOST_DICE, too_many_dice
from .sums import ZERO, all_ways, best_of_few, even_power, plus, power, ranked_sum
from .values import Amount, Digits, Never, Pool, Target, faces_of
from .weights import Lazy, Mixed, Weights, certain, size_of, storing

Faces = tuple[int, int]  # the lowest and the highest that are meant
Action = Literal["keep", "drop"]
End = Literal["highest", "lowest"]

_BEYOND = 1 << 62
_FEW_SIDES = 100  # which their caller's payment covers
_FEW_TO_RANK = 1000  # dice, times sides, times dice kept; likewise
_FACES_A_STATE = 16  # that are hashed, compared or added up without running any Python


FAIR_DICE = {
    sides: Weights(dict.fromkeys(range(1, sides + 1), 1), sides) for sides in (2, 3, 4, 6, 8, 10, 12, 20)
}


def between(low: Target, high: Target) -> Faces:
    return _BEYOND if isinstance(low, Never) else low, _BEYOND - 1 if isinstance(high, Never) else high


def exactly(face: Target) -> Faces:
    return between(face, face)


def at_least(face: Target) -> Faces:
    return between(face, _BEYOND - 1)


def below(face: Target) -> Faces:
    return between(1, face - 1)


class Throw(Lazy[Pool]):
    """`count` like dice, put in order from the highest. It has those from place `first` up to place `last`
    that show from `low` to `high`.

    `faces[n]` is the weight of a die showing n, and `faces[0]` that of its having been left out earlier.
    """

    __slots__ = ("count", "faces", "first", "high", "last", "low", "sides")

    def __init__(
        self, count: int, sides: int, faces: tuple[int, ...], first: int, last: int, low: int, high: int
    ) -> None:
        self.count = count
        self.sides = sides
        self.faces = faces
        self.first = first
        self.last = last
        self.low = low
        self.high = high

    def _key(self) -> tuple[object, ...]:
        return self.count, self.sides, self.faces, self.first, self.last, self.low, self.high

    def __hash__(self) -> int:
        if len(self.faces) > _FEW_SIDES:
            spend(len(self.faces) // _FACES_A_STATE)
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Throw) and self._key() == other._key()

    @property
    def unranked(self) -> bool:
        """Whether each die counts or not whatever the others show."""
        return self.first == 0 and self.last == self.count

    @property
    def top_is_whole(self) -> bool:
        """Whether the dice that are left out all stand behind those that are not."""
        return self.high >= len(self.faces) - 1

    @property
    def bottom_is_whole(self) -> bool:
        return self.low <= 1 and not self.faces[0]

    def pay_for_faces(self) -> None:
        """A state for each: enough to keep the clock and the memory watched while they are gone through."""
        if len(self.faces) > _FEW_SIDES:
            spend(len(self.faces))

    def shown(self) -> tuple[int, ...]:
        """`faces`, with those outside `low` to `high` left out."""
        spend(len(self.faces) * size_of(self.faces[-1]))
        kept = [weight if self.low <= face <= self.high else 0 for face, weight in enumerate(self.faces)]
        kept[0] = sum(self.faces) - sum(kept)
        return tuple(kept)

    def places(self, first: int, last: int) -> Throw:
        return Throw(self.count, self.sides, self.faces, first, last, self.low, self.high)

    def die(self) -> Weights[int]:
        """One die of an unranked throw; 0 if it is left out."""
        self.pay_for_faces()
        return Weights({face: weight for face, weight in enumerate(self.shown()) if weight}, sum(self.faces))

    def sum_of(self, score_of: Callable[[int], int]) -> Weights[int]:
        """The sum of the dice's scores. A die that is left out scores 0."""
        if self.first == self.last:
            return ZERO
        self.pay_for_faces()
        low, high = self.low, self.high
        ranking = [
            (score_of(face) if low <= face <= high else 0, weight)
            for face, weight in enumerate(self.faces)
            if weight
        ]
        if self.unranked:
            one: defaultdict[int, int] = defaultdict(int)
            for score, weight in ranking:
                one[score] += weight
            return power(Weights(one, sum(self.faces)), self.count)
        if self.count - self.first < self.last:
            return ranked_sum(ranking, self.count, self.count - self.last, self.count - self.first)
        return ranked_sum(ranking[::-1], self.count, self.first, self.last)

    def listed(self) -> Weights[Pool]:
        """Every set of dice that it can be, which is far fewer than every order of them."""
        sides, size = self.sides, self.last - self.first
        self.pay_for_faces()
        faces = self.shown() if self.unranked else self.faces
        present = [face for face in range(sides, -1, -1) if faces[face]]
        rest = sum(faces)
        others = min(len(present) - 1, max(0, self.high - self.low + 1))
        spend(
            storing(comb(size + others, min(size, others, 40)), size * 64 + self.count * rest.bit_length())
            * 3
        )
        out_of = all_ways(rest, self.count)
        found: defaultdict[tuple[int, ...], int] = defaultdict(int)
        partial: dict[tuple[int, tuple[int, ...]], int] = {(0, ()): 1}
        for face in present:
            weight, later = faces[face], rest - faces[face]
            shown = (face,) if self.low <= face <= self.high else ()
            reached: defaultdict[tuple[int, tuple[int, ...]], int] = defaultdict(int)
            for (used, kept), before in partial.items():
                left, start = self.count - used, max(used, self.first)
                enough = rest**left
                spend(2 * (self.last - used) + 2 if later else 2)
                for taken in range(self.last - used if later else 0):
                    ways = comb(left, taken) * weight**taken
                    enough -= ways * later ** (left - taken)
                    reached[used + taken, kept + shown * (used + taken - start)] += before * ways
                found[kept + shown * (self.last - start)] += before * enough
            partial, rest = reached, later
        return Weights({Pool(kept, sides): ways for kept, ways in found.items()}, out_of)


def dice(count: int, sides: int, where: str = "") -> Weights[Pool]:
    if count < 0:
        count = 0
    elif count > MOST_DICE:
        raise too_many_dice(where)
    return Throw(count, sides, _fair_faces(sides), 0, count, 1, sides)


@remembered
def _fair_faces(sides: int) -> tuple[int, ...]:
    """Shared, so that many throws of a die with many sides hold its faces only once."""
    spend(sides // 2)
    if isinstance(sides, Digits):
        return tuple([int(face in faces_of(sides)) for face in range(sides + 1)])
    return (0,) + (1,) * sides


@remembered
def roll(count: int, sides: int, where: str = "") -> Weights[int]:
    """The total of plain dice."""
    if count > MOST_DICE:
        raise too_many_dice(where)
    faces = faces_of(sides)
    if count > 1 and len(faces) == sides:
        return even_power(sides, count, range(count, count * sides + 1))
    if sides > _FEW_SIDES:
        spend(storing(sides, 0))
    die = Weights(dict.fromkeys(faces, 1), len(faces))
    return die if count == 1 else power(die, count)


@remembered
def roll_some(count: int, sides: int, action: Action, end: End, some: int, where: str = "") -> Weights[int]:
    """The total of plain dice, once some are kept or dropped."""
    if action == "drop" or not 0 < some < count <= MOST_DICE:
        return total(keep(dice(count, sides, where), action, end, some))
    faces = faces_of(sides)
    if some == 1 and count * sides < _FEW_TO_RANK:
        # A face is the one kept if no die is better, and not all are worse.
        weights, worse = {}, 0
        for rank, face in enumerate(faces if end == "highest" else reversed(faces), 1):
            no_better = rank**count
            weights[face], worse = no_better - worse, no_better
        return Weights(weights, worse)
    if count * sides * some < _FEW_TO_RANK and len(faces) == sides:
        return best_of_few(count, sides, some, end == "highest")
    if sides > _FEW_SIDES:
        spend(sides)
    return ranked_sum(
        [(face, 1) for face in (reversed(faces) if end == "highest" else faces)], count, 0, some
    )


@remembered
def roll_again(count: int, sides: int, faces: Faces, where: str = "") -> Weights[int]:
    """The total of plain dice, once those that show some faces are rolled again."""
    if sides > _FEW_SIDES or count > MOST_DICE:
        return total(reroll(dice(count, sides, where), faces))
    (low, high), all_faces = faces, faces_of(sides)
    ways = len(all_faces)
    again = bisect_right(all_faces, high) - bisect_left(all_faces, low) if low <= high else 0
    weights = {}
    for face in all_faces:
        weights[face] = again if low <= face <= high else again + ways
    die = Weights(weights, ways * ways)
    return die if count == 1 else power(die, count)


@remembered
def roll_amount(amount: Amount, where: str = "") -> Weights[int]:
    found = certain(amount.bonus)
    for count, sides in amount.dice:
        found = plus(found, roll(count, sides, where))
    return found


def showing(pools: Weights[Pool], faces: Faces) -> Weights[Pool]:
    low, high = faces
    if isinstance(pools, Throw):
        low, high = max(low, pools.low), min(high, pools.high)
        return Throw(pools.count, pools.sides, pools.faces, pools.first, pools.last, low, high)
    if isinstance(pools, Mixed):
        return pools.each(lambda part: showing(part, faces))
    return _each_pool(pools, lambda pool: pool.showing(low, high))


def reroll(pools: Weights[Pool], faces: Faces) -> Weights[Pool]:
    low, high = faces
    if isinstance(pools, Throw) and pools.unranked:
        pools.pay_for_faces()
        absent, *before = pools.shown()
        sides, fair = pools.sides, _fair_faces(pools.sides)
        ways = len(faces_of(sides))
        again = sum([weight for face, weight in enumerate(before, 1) if low <= face <= high])
        spend(sides * (max(again, *before).bit_length() >> 8))
        after = [
            again * fair[face] + (0 if low <= face <= high else weight * ways)
            for face, weight in enumerate(before, 1)
        ]
        return Throw(pools.count, sides, (absent * ways, *after), 0, pools.count, 1, sides)
    if isinstance(pools, Mixed):
        return pools.each(lambda part: reroll(part, faces))

    def rolled_again(pool: Pool) -> Weights[Pool]:
        kept = tuple([face for face in pool.dice if not low <= face <= high])
        fresh = _plain_pools(len(pool.dice) - len(kept), pool.sides)
        return fresh.map(lambda new: Pool(kept + new.dice, pool.sides), 8 + len(pool.dice) // 4)

    return pools.then(rolled_again)


@remembered
def _plain_pools(count: int, sides: int) -> Weights[Pool]:
    return dice(count, sides)


def keep(pools: Weights[Pool], action: Action, end: End, count: int) -> Weights[Pool]:
    if isinstance(pools, Throw):
        first, last = pools.first, pools.last
        taken = 0 if count < 0 else min(count, last - first)
        if end == "lowest":
            if pools.bottom_is_whole:
                return (
                    pools.places(last - taken, last)
                    if action == "keep"
                    else pools.places(first, last - taken)
                )
        elif pools.top_is_whole:
            return (
                pools.places(first, first + taken) if action == "keep" else pools.places(first + taken, last)
            )
        elif pools.unranked:
            return keep(Throw(last, pools.sides, pools.shown(), 0, last, 1, pools.sides), action, end, count)
    elif isinstance(pools, Mixed):
        return pools.each(lambda part: keep(part, action, end, count))
    return _each_pool(pools, lambda pool: pool.keep(action, end, count))


def _each_pool(pools: Weights[Pool], change: Callable[[Pool], Pool]) -> Weights[Pool]:
    return pools.map(change, 8 + len(next(iter(pools.weights)).dice) // 16)


@remembered
def _total(throw: Throw) -> Weights[int]:
    return throw.sum_of(int)


@remembered
def _count(throw: Throw) -> Weights[int]:
    if not throw.unranked or len(throw.faces) <= _FEW_SIDES:
        return throw.sum_of(lambda face: 1)
    spend(len(throw.faces) // _FACES_A_STATE)
    ways, hits = sum(throw.faces), sum(throw.faces[throw.low : max(0, throw.high + 1)])
    one = {score: weight for score, weight in enumerate((ways - hits, hits)) if weight}
    return power(Weights(one, ways), throw.count)


def total(pools: Weights[Pool]) -> Weights[int]:
    if isinstance(pools, Throw):
        return _total(pools)
    return pools.each(total) if isinstance(pools, Mixed) else pools.map(int)


def count_dice(pools: Weights[Pool]) -> Weights[int]:
    if isinstance(pools, Throw):
        return _count(pools)
    return pools.each(count_dice) if isinstance(pools, Mixed) else pools.map(lambda pool: len(pool.dice))


def extreme_die(pools: Weights[Pool], end: End) -> Weights[int]:
    """The highest or lowest die; 0 if there is none."""
    if isinstance(pools, Mixed):
        return pools.each(lambda part: extreme_die(part, end))
    if isinstance(pools, Throw) and pools.unranked and pools.count and end == "lowest":
        pools.pay_for_faces()
        absent, *faces = pools.shown()
        ranking = [(face, weight) for face, weight in [*enumerate(faces, 1), (0, absent)] if weight]
        return ranked_sum(ranking, pools.count, 0, 1)
    return total(keep(pools, "keep", end, 1))
