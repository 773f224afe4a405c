"""Several things read from one pool, such as its total and its sixes, without listing the pools."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, repeat
from math import comb
from typing import Literal, NamedTuple

from .allowance import remembered, spend, timed
from .sums import all_ways, unpacked, width_of
from .throws import Throw, count_dice, extreme_die, total
from .values import Pool
from .weights import STORING, Mixed, Weights, certain, size_of, storing

Statistic = Literal["total", "count", "max", "min"]
Values = tuple[int, ...]
_Scored = list[tuple[int, int, int]]  # each face, its weight, and how far it shifts the packed weights

_NARROW = 8  # bytes, of one weight
_SHORT = 2048  # bytes, of packed weights that are quick to multiply together


class Reading(NamedTuple):
    """`max` and `min` of no dice are 0. `cap` is for a reading whose higher values all mean the same."""

    statistic: Statistic
    part: Callable[[Weights[Pool]], Weights[Pool]] | None = None  # keeps, drops or sifts; rolls nothing
    cap: int | None = None


class _Gauge(NamedTuple):
    """A reading of the dice from place `first` up to `last` that show from `low` to `high`."""

    statistic: Statistic
    cap: int | None
    first: int
    last: int
    low: int
    high: int

    def after(self, value: int, face: int, dice: int) -> int:
        if dice <= 0 or not self.low <= face <= self.high:
            return value
        if self.statistic == "count":
            value += dice
        elif self.statistic == "total":
            value += dice * face
        elif self.statistic == "max":
            value = max(value, face)
        else:
            value = min(value or face, face)
        return value if self.cap is None or value < self.cap else self.cap


def read(pools: Weights[Pool], *readings: Reading) -> Weights[Values]:
    if isinstance(pools, Mixed):
        return pools.each(lambda part: read(part, *readings))
    if len(readings) == 1:
        return _alone(pools, readings[0]).map(lambda value: (value,))
    if isinstance(pools, Throw):
        pools.pay_for_faces()
        gauges = []
        for statistic, part, cap in readings:
            seen = pools if part is None else part(pools)
            if not isinstance(seen, Throw) or seen.faces != pools.faces:
                break
            gauges.append(_Gauge(statistic, cap, seen.first, seen.last, seen.low, seen.high))
        else:
            return _read_throw(pools.count, pools.faces, tuple(gauges))
    return pools.map(lambda pool: tuple([min(_alone(certain(pool), each).weights) for each in readings]), 16)


def _alone(pools: Weights[Pool], reading: Reading) -> Weights[int]:
    statistic, part, cap = reading
    seen = pools if part is None else part(pools)
    if statistic in ("total", "count"):
        values = (total if statistic == "total" else count_dice)(seen)
    else:
        values = extreme_die(seen, "highest" if statistic == "max" else "lowest")
    return values if cap is None else values.map(lambda value: min(value, cap))


@remembered
def _read_throw(count: int, faces: tuple[int, ...], gauges: tuple[_Gauge, ...]) -> Weights[Values]:
    if all(gauge.first == 0 and gauge.last == count for gauge in gauges):
        return _unranked(count, faces, gauges)
    order = [(face, weight) for face, weight in enumerate(faces) if weight]
    if count - min(gauge.first for gauge in gauges) < max(gauge.last for gauge in gauges):
        mirrored = [gauge._replace(first=count - gauge.last, last=count - gauge.first) for gauge in gauges]
        return _face_by_face(count, order, mirrored)
    return _face_by_face(count, order[::-1], gauges)


def _unranked(count: int, faces: tuple[int, ...], gauges: tuple[_Gauge, ...]) -> Weights[Values]:
    """One sum has its weights side by side in a long integer, so only the other readings make states."""
    ways = all_ways(sum(faces), count)
    width = width_of(ways)
    summed = [gauge for gauge in gauges if gauge.statistic in ("total", "count") and gauge.cap is None]
    packed = max(summed, key=lambda gauge: gauge.statistic == "total", default=None)
    others = list(gauges)
    if packed is not None:
        others.remove(packed)
    length = width * count * len(faces) if packed else width
    spend(count * len(faces) * (length >> 11))
    scored = []
    for face, weight in enumerate(faces):
        if weight:
            scored.append((face, weight, packed.after(0, face, 1) * width * 8 if packed else 0))
    if length <= _SHORT and len(others) == 1 and others[0].statistic == "count":
        states = _by_hits(count, scored, others[0])
    else:
        states = _die_by_die(count, scored, others, width, length)
    if packed is None:
        return Weights(states, ways)
    place = gauges.index(packed)
    found: dict[Values, int] = {}
    for values, sums in states.items():
        spend(storing(sums.bit_length() // (width * 8), width * 8))
        weights, columns = unpacked(sums, width), list[Iterable[int]](map(repeat, values))
        columns.insert(place, range(len(weights)))
        found.update(compress(zip(zip(*columns), weights), weights))  # noqa: B905
    return Weights(found, ways)


def _by_hits(count: int, scored: _Scored, counted: _Gauge) -> dict[Values, int]:
    """The binomial theorem, for the dice that are counted and those that are not."""
    hit = miss = 0
    for face, weight, shift in scored:
        if counted.low <= face <= counted.high:
            hit += weight << shift
        else:
            miss += weight << shift
    most = count if counted.cap is None or counted.cap > count else counted.cap
    spend(most * STORING)
    states: dict[Values, int] = {}
    rest = (hit + miss) ** count
    for hits in range(most):
        if ways := comb(count, hits) * hit**hits * miss ** (count - hits):
            states[hits,] = ways
            rest -= ways
    if rest:
        states[most,] = rest
    return states


def _die_by_die(
    count: int, scored: _Scored, gauges: Sequence[_Gauge], width: int, length: int
) -> dict[Values, int]:
    """A state's weights are `width` bytes each, and `length` in all."""
    moves: dict[Values, list[tuple[Values, int, int]]] = {}
    states = {(0,) * len(gauges): 1}
    for _ in range(count):
        spend(len(states) * len(scored) * (1 + (length >> 10)))
        reached: defaultdict[Values, int] = defaultdict(int)
        for values, before in timed(states.items()):
            if values not in moves:
                spend(storing(len(scored), 0) * (1 + len(gauges)))
                pairs = list(zip(gauges, values, strict=True))
                moves[values] = [
                    (tuple([each.after(value, face, 1) for each, value in pairs]), weight, shift)
                    for face, weight, shift in scored
                ]
                if width <= _NARROW:
                    moves[values] = _together(moves[values])
            for after, weight, shift in moves[values]:
                reached[after] += (before if weight == 1 else before * weight) << shift
        states = reached
    return states


def _together(moves: list[tuple[Values, int, int]]) -> list[tuple[Values, int, int]]:
    """The faces that lead to one state, as one factor. For short weights that is quicker than shifting."""
    factors: dict[Values, int] = {}
    for after, weight, shift in moves:
        factors[after] = factors.get(after, 0) + (weight << shift)
    return [(after, factor, 0) for after, factor in factors.items()]


def _face_by_face(count: int, order: list[tuple[int, int]], gauges: Sequence[_Gauge]) -> Weights[Values]:
    """Decides how many dice show each face in turn, until every place that is read has been filled."""
    last = max(gauge.last for gauge in gauges)
    rest = sum([weight for _, weight in order])
    out_of = all_ways(rest, count)
    found: defaultdict[Values, int] = defaultdict(int)
    states = {(0, (0,) * len(gauges)): 1}

    def placed(values: Values, face: int, start: int, end: int) -> Values:
        return tuple(
            [
                gauge.after(value, face, min(end, gauge.last) - max(start, gauge.first))
                for gauge, value in zip(gauges, values, strict=True)
            ]
        )

    for face, weight in order:
        later = rest - weight
        reached: defaultdict[tuple[int, Values], int] = defaultdict(int)
        for (used, values), before in states.items():
            left, choices = count - used, last - used if later else 0
            spend((choices + 1) * (8 * len(gauges) + 4 * size_of(out_of) ** 2))
            enough = rest**left
            for taken in range(choices):
                ways = comb(left, taken) * weight**taken
                enough -= ways * later ** (left - taken)
                reached[used + taken, placed(values, face, used, used + taken)] += before * ways
            found[placed(values, face, used, last)] += before * enough
        states, rest = reached, later
    return Weights(found, out_of)
