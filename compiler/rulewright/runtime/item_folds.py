"""What is read from a list whose items are rolled apart. It is folded part by part, and seldom listed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import chain
from math import comb, lcm
from operator import add
from typing import Any, Literal, TypeVar

from . import operations
from .allowance import spend
from .item_odds import EMPTY, Drawn, Joined, Repeated, sure_parts
from .limits import MOST_ITEMS, too_long
from .sums import ZERO, plus, power
from .throws import End
from .weights import Mixed, Weights, certain, mix, size_of, storing

T = TypeVar("T")
U = TypeVar("U")

_SHORT = 16  # items, which the payment for one outcome covers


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
    if not isinstance(lists, Joined | Drawn):
        return lists.map(score, 1 + max(map(len, lists.weights)) // 8)
    alike: defaultdict[tuple[tuple[U, int], ...], int] = defaultdict(int)
    for part, copies in lists.parts:
        alike[tuple(_fold(part, score, together, many).weights.items())] += copies
    groups = [
        (Weights(dict(weights), sum([weight for _, weight in weights])), copies)
        for weights, copies in alike.items()
    ]
    if isinstance(lists, Drawn):
        return _fold_drawn(lists.count, groups, together, many)
    found: Weights[U] | None = None
    for one, copies in groups:
        scores = many(one, copies)
        found = scores if found is None else together(found, scores)
    return certain(score(())) if found is None else found


def _fold_drawn(
    count: int,
    groups: Sequence[tuple[Weights[U], int]],
    together: Callable[[Weights[U], Weights[U]], Weights[U]],
    many: Callable[[Weights[U], int], Weights[U]],
) -> Weights[U]:
    """Decides how many are drawn from each group of like scores in turn: a multivariate hypergeometric."""
    seen, later = 0, sum([copies for _, copies in groups])
    scores: dict[int, Weights[U]] = {}  # by how many are drawn from the groups so far, if any are
    for one, copies in groups:
        later -= copies
        own, before, scores = cache(partial(many, one)), scores, {}
        for drawn in range(max(1, count - later), min(count, seen + copies) + 1):
            parts = []
            for here in range(max(0, drawn - seen), min(drawn, copies) + 1):
                earlier = drawn - here
                spend(storing(2, 16 * drawn))
                if here and earlier:
                    part = together(before[earlier], own(here))
                else:
                    part = own(here) if here else before[earlier]
                parts.append((part, comb(seen, earlier) * comb(copies, here)))
            scores[drawn] = mix(parts, comb(seen + copies, drawn)).reduced()
        seen += copies
    return scores[count]


def sum_of(lists: Weights[tuple[int, ...]]) -> Weights[int]:
    """Of whole numbers; or of flags, the true ones."""
    if isinstance(lists, Repeated):
        return power(lists.one, lists.copies)
    return ZERO if lists is EMPTY else _fold(lists, sum, plus, power)


def sum_of_times(copies: int, one: Callable[[], Weights[int]], where: str) -> Weights[int]:
    """The commonest sum, with no list described on the way."""
    if copies > MOST_ITEMS:
        raise too_long(where)
    return power(one(), copies) if copies > 0 else ZERO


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

    if isinstance(lists, Drawn) and function in (max, min) and (known := sure_parts(lists)):
        return _extreme_drawn(
            lists.count, [(score(items), copies) for items, copies in known], function is max
        )
    return _merged(lists, score, lambda first, second: score(first + second))


def _extreme_drawn(
    count: int, scores: Iterable[tuple[tuple[Any, ...], int]], is_highest: bool
) -> Weights[tuple[Any, ...]]:
    """A score wins in the hands that hold nothing better, less those that hold only worse."""
    held: Counter[tuple[Any, ...]] = Counter()
    for score, copies in scores:
        held[score] += copies
    found, seen, hands = {}, 0, 0
    for score in [(), *sorted(filter(None, held), reverse=not is_highest)]:
        spend(storing(1, 16 * count))
        seen += held[score]
        if seen >= count:
            worse, hands = hands, comb(seen, count)
            found[score] = hands - worse
    return Weights(found, hands)


def _merged(
    lists: Weights[tuple[T, ...]],
    score: Callable[[tuple[T, ...]], U],
    merge: Callable[[U, U], U],
    grows: bool = False,
) -> Weights[U]:
    """`merge` gives the score of two lists from their own. If scores `grow`, doubling is no quicker."""

    def together(left: Weights[U], right: Weights[U]) -> Weights[U]:
        return left.pair(right, merge, 8)

    def many(one: Weights[U], copies: int) -> Weights[U]:
        if copies == 1:
            return one.reduced()
        if grows and len(one.weights) > 1:
            return reduce(together, [one] * copies)
        half = many(one, copies // 2)
        return together(together(half, half), one) if copies % 2 else together(half, half)

    return _fold(lists, score, together, many)


def unordered(lists: Weights[tuple[T, ...]], *readers: Callable[[T], Hashable]) -> Weights[tuple[T, ...]]:
    """One list stands for all its orders. One item stands for all those that the `readers`, if there are
    any, cannot tell apart."""
    numbers: dict[Hashable, int] = {}
    samples: list[T] = []

    def number(item: T) -> int:
        found = numbers.setdefault(tuple([read(item) for read in readers]) if readers else item, len(samples))
        if found == len(samples):
            samples.append(item)
        return found

    def merge(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...]:
        if len(first) + len(second) > _SHORT:
            spend(len(first) + len(second) >> 3)
        return tuple(sorted(first + second))

    sets = _merged(lists, lambda items: tuple(sorted(map(number, items))), merge, grows=True)
    return sets.map(lambda found: tuple([samples[at] for at in found]), 4)


def keep_items(lists: Weights[tuple[T, ...]], end: End, count: int) -> Weights[tuple[T, ...]]:
    def score(items: tuple[T, ...]) -> tuple[T, ...]:
        return operations.kept(items, "keep", end, count)

    return _merged(lists, score, lambda first, second: score(first + second), grows=True)


def item(lists: Weights[tuple[T, ...]], place: int, where: str) -> Weights[T]:
    """Any one place of a draw is as likely to hold an item as the first is."""
    if isinstance(lists, Mixed):
        return lists.each(lambda part: item(part, place, where))
    if isinstance(lists, Repeated) and 1 <= place <= lists.copies:
        return lists.one
    if isinstance(lists, Drawn) and all(length_of(part).weights.keys() == {1} for part, _ in lists.parts):
        if not 1 <= place <= lists.count:
            raise operations.no_item(place, lists.count, where)
        lists, place = Drawn(1, lists.parts), 1
    return lists.map(lambda items: operations.item(items, place, where))


def measures(
    lists: Weights[tuple[T, ...]], *wanted: tuple[Literal["sum", "highest", "lowest"], Callable[[T], Any]]
) -> Weights[tuple[Any, ...]]:
    """Like `tallies`, with extremes too. For those an item gives a list, and the answer is a list of one
    number at most."""

    def extreme(end: str, numbers: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(sorted(numbers, reverse=end == "highest")[:1])

    def score(items: tuple[T, ...]) -> tuple[Any, ...]:
        return tuple(
            [
                sum(map(one, items)) if how == "sum" else extreme(how, chain(*map(one, items)))
                for how, one in wanted
            ]
        )

    def merge(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
        both = zip(wanted, map(add, first, second), strict=True)
        return tuple([value if how == "sum" else extreme(how, value) for (how, _), value in both])

    return _merged(lists, score, merge, grows=True)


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
