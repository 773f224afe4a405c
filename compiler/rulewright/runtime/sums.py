"""Sums of independent whole numbers: the convolutions of their distributions."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from itertools import compress
from math import gcd
from typing import Literal

from .allowance import afford, paced, remembered, spend, timed
from .weights import STORING, Weights, certain, size_of, storing

ZERO = certain(0)

_FEW_PAIRS = 36  # which their caller's payment covers
_FEW_BITS = 255
_MACHINE_WORDS: dict[int, Literal["I", "Q"]] = (
    {4: "I", 8: "Q"} if sys.byteorder == "little" else {}
)  # by bytes


def plus(left: Weights[int], right: Weights[int], bonus: int = 0) -> Weights[int]:
    if right.total == 1 and 0 in right.weights and not bonus:
        return left
    if left.total == 1 and 0 in left.weights and not bonus:
        return right
    total = left.total * right.total
    pairs = len(left.weights) * len(right.weights)
    firsts: Iterable[tuple[int, int]] = left.weights.items()
    if pairs > _FEW_PAIRS:
        span = max(left.weights) + max(right.weights) - min(left.weights) - min(right.weights) + 1
        spend(2 * pairs * size_of(left.total) * size_of(right.total))
        spend(storing(min(pairs, span), total.bit_length()))
        firsts = timed(firsts)
    found: dict[int, int] = {}
    seconds = right.weights.items()
    for first, weight in firsts:
        first += bonus
        for second, ways in seconds:
            both = first + second
            found[both] = found[both] + weight * ways if both in found else weight * ways
    return Weights(found, total)


def capped(numbers: Weights[int], most: int) -> Weights[int]:
    """The same object if no outcome is too high, so that memos know it again."""
    if len(numbers.weights) > _FEW_PAIRS:
        spend(len(numbers.weights))
    return numbers if max(numbers.weights) <= most else _cut(numbers, most)


@remembered
def _cut(numbers: Weights[int], most: int) -> Weights[int]:
    return numbers.map(lambda number: number if number < most else most)


def shifted(numbers: Weights[int], by: int) -> Weights[int]:
    items = numbers.weights.items()
    found = {}
    for number, weight in items if len(items) <= _FEW_PAIRS else paced(items, 2):
        found[number + by] = weight
    return Weights(found, numbers.total)


def power(one: Weights[int], copies: int) -> Weights[int]:
    """The convolution power: the sum of several independent outcomes of `one`."""
    if copies < 1:
        return ZERO
    if copies == 1 and type(next(iter(one.weights))) is int:  # flags have yet to be counted
        return one
    if len(one.weights) == 2:
        (low, misses), (high, hits) = one.weights.items()
        if high < low:
            low, misses, high, hits = high, hits, low, misses
        return _binomial(int(low), high - low, misses, hits, copies)  # flags are counted as numbers
    if len(one.weights) > _FEW_PAIRS:
        spend(len(one.weights))  # even a remembered answer must be looked up
    return _power(tuple(one.weights.items()), copies)


@remembered
def _power(terms: tuple[tuple[int, int], ...], copies: int) -> Weights[int]:
    outcomes, weights = zip(*sorted(terms), strict=True)
    low = int(outcomes[0])  # flags are counted as numbers
    if len(terms) == 1:
        return certain(low * copies)
    common = gcd(*weights)
    stride = gcd(*map(low.__rsub__, outcomes))
    degree = (outcomes[-1] - low) // stride
    if degree > 8 * len(terms):
        return _sparse_power(Weights(dict(terms), sum(weights)).reduced(), copies)
    factors = [0] * (degree + 1)
    for outcome, weight in terms:
        factors[(outcome - low) // stride] = weight // common
    base, sums = sum(factors), range(low * copies, (low + degree * stride) * copies + 1, stride)
    if base == len(terms) == degree + 1:
        return even_power(base, copies, sums)
    length, bits = len(sums), base.bit_length() * copies
    wanted = (length + 1) // 2 if factors == factors[::-1] else length
    spend(storing(length, bits) + wanted * min(len(terms), wanted) * (1 + (bits >> 10)) * size_of(base))
    found = _miller_power(factors, copies, wanted)
    found += found[: length - wanted][::-1]
    return Weights(dict(compress(zip(sums, found, strict=True), found)), base**copies)


@remembered
def _binomial(low: int, stride: int, misses: int, hits: int, copies: int) -> Weights[int]:
    common = gcd(misses, hits)
    misses, hits = misses // common, hits // common
    counts: Iterable[int] = range(copies)
    bits = (misses + hits).bit_length() * copies
    if bits > _FEW_BITS:
        spend(storing(copies + 1, bits) * size_of(misses + hits))
        counts = timed(counts)
    else:
        spend(STORING * copies)
    outcome, weight = low * copies, misses**copies
    found = {outcome: weight}
    for count in counts:
        outcome += stride
        found[outcome] = weight = weight * ((copies - count) * hits) // ((count + 1) * misses)
    return Weights(found, (misses + hits) ** copies)


def _miller_power(factors: list[int], copies: int, wanted: int) -> list[int]:
    """J. C. P. Miller's recurrence: each coefficient of a polynomial's power from the few before it."""
    first, terms = factors[0], []
    for step, factor in enumerate(factors):
        if step and factor:
            terms.append((-step, (copies + 1) * step, factor))
    (nearest, near_lead, near_factor), *others = terms
    found = [0] * len(factors) + [first**copies]
    for index in timed(range(1, wanted)):
        weight = (near_lead - index) * near_factor * found[nearest]
        for back, lead, factor in others:
            weight += (lead - index) * factor * found[back]
        found.append(weight // (index * first))
    return found[len(factors) :]


def even_power(sides: int, copies: int, sums: range) -> Weights[int]:
    """A fair die is (1 - x^sides) / (1 - x), whose recurrence has three terms whatever its sides."""
    spend(storing(len(sums), sides.bit_length() * copies))
    found = [0] * sides + [1]
    lead, near, far = copies - 1, sides * (copies + 1), len(sums) + sides
    weight, farthest = 1, 0
    for index in timed(range(1, (len(sums) + 1) // 2)):
        earlier = found[index]
        weight = ((lead + index) * weight + (index - near) * earlier + (far - index) * farthest) // index
        found.append(weight)
        farthest = earlier
    del found[:sides]
    found += found[: len(sums) // 2][::-1]
    return Weights(dict(zip(sums, found, strict=True)), sides**copies)


def _sparse_power(one: Weights[int], copies: int) -> Weights[int]:
    """For outcomes so far apart that most sums between the least and the greatest cannot come up."""
    spend(copies * copies // 2 * len(one.weights))
    found = one
    for _ in range(copies - 1):
        found = plus(found, one)
    return found


def all_ways(ways: int, count: int) -> int:
    """The total weight of `count` dice. Each re-roll lengthens a die's `ways`, so the power can be vast."""
    afford((ways.bit_length() * count >> 10) ** 2)
    found: int = ways**count
    return found


def ranked_sum(ranking: list[tuple[int, int]], count: int, first: int, last: int) -> Weights[int]:
    """The sum of the dice from place `first` up to place `last`, when `count` are put in order.

    `ranking` gives each face's (score, weight), from the front of that order. Walking down it, all that
    matters is how many places are filled and the sum so far, and a walk ends once `last` are filled.
    The weights of all sums are carried side by side in one long integer.
    """
    rest = sum([weight for _, weight in ranking])
    total = all_ways(rest, count)
    if last == 1:
        spend(len(ranking) * size_of(total) ** 2)
        found: dict[int, int] = {}
        for score, weight in timed(ranking):
            found[score] = found.get(score, 0) + rest**count - (rest - weight) ** count
            rest -= weight
        return Weights(found, total)

    width = width_of(total)
    length = (max(ranking)[0] * (last - first) + 1) * width
    spend(len(ranking) * last * (last + 1) // 2 * (1 + (length >> 8) * size_of(total)) + length // width)
    filled = [1] + [0] * (last - 1)
    finished = 0
    for score, weight in ranking:
        later, shift = rest - weight, score * width * 8
        for used in timed(range(last - 1, -1, -1)):
            sums = filled[used]
            if not sums:
                continue
            left, start = count - used, used if used > first else first
            enough = rest**left - later**left
            ways = 1
            for taken in range(1, last - used):
                ways = ways * weight * (left - taken + 1) // taken
                enough -= ways * later ** (left - taken)
                scoring = used + taken - start
                filled[used + taken] += sums * ways << shift * scoring if scoring > 0 else sums * ways
            finished += sums * enough << shift * (last - start)
        rest = later
    weights = unpacked(finished, width)
    return Weights(dict(compress(enumerate(weights), weights)), total)


def best_of_few(count: int, sides: int, some: int, are_highest: bool) -> Weights[int]:
    """The sum of the highest or lowest of a few fair dice: so few that the caller's payment covers them.

    The last die that is kept shows a face if fewer than `some` are better, but not fewer are as good.
    The weights of all sums are carried side by side in one long integer.
    """
    total = sides**count
    width = total.bit_length()
    sums = better = 0
    for face in range(sides, 0, -1):
        as_good, ways = better + 1, 1
        sums <<= width * some
        for above in range(some):
            sums += ways * (
                better**above * face ** (count - above) - as_good**above * (face - 1) ** (count - above)
            )
            ways = ways * (count - above) // (above + 1)
        better = as_good << width
    found, mask = {}, (1 << width) - 1
    for number in range(some, some * sides + 1) if are_highest else range(some * sides, some - 1, -1):
        found[number] = sums & mask
        sums >>= width
    return Weights(found, total)


def width_of(total: int) -> int:
    """The bytes in which to pack each weight. A machine word is the quickest to unpack."""
    width = total.bit_length() + 7 >> 3
    return 4 if width <= 4 else 8 if width <= 8 else width


def unpacked(sums: int, width: int) -> Sequence[int]:
    """Undoes a Kronecker substitution: the weights of 0, 1, 2 and so on, which were `width` bytes each."""
    data = sums.to_bytes((sums.bit_length() // (8 * width) + 1) * width, "little")
    if width in _MACHINE_WORDS:
        return memoryview(data).cast(_MACHINE_WORDS[width]).tolist()
    read = int.from_bytes
    return [read(data[start : start + width], "little") for start in range(0, len(data), width)]
