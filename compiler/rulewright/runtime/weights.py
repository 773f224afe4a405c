"""Distributions as whole-number weights over one total, and the ways to put them together.

An outcome that is listed has a chance: none has the weight 0. A function is called only for outcomes that
are listed, which is why a failure with no chance fails no question.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, repeat
from math import gcd, lcm
from operator import eq, ge, gt, le, lt, ne
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from .allowance import afford, paced, remembered, spend
from .tries import never_holds

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
T_co = TypeVar("T_co", covariant=True)

STORING = 6  # an outcome that is kept counts as this many states, as it holds memory too
_PAID_AT_A_TIME = 512
_ROOM = 256  # outcomes that a tally may hold before it must pay for the room
_blank = object.__new__
_HUGE = 1 << 4096
FEW = 8  # outcomes, which their caller's payment covers


def size_of(total: int) -> int:
    """How many states one outcome counts as, when its weight may be as long as `total`."""
    return 1 + (total.bit_length() >> 10)


def storing(outcomes: int, bits: int) -> int:
    return outcomes * (STORING + (bits >> 8))


def pay_for_digits(total: int) -> None:
    """A weight can double its digits at every step, even where outcomes are few."""
    if total > _HUGE:
        spend(16 * size_of(total) ** 2)


class Weights(Generic[T_co]):
    """Never changed once made. Two are equal only if they are the same object."""

    __slots__ = ("total", "weights")

    def __init__(self, weights: Mapping[T_co, int], total: int) -> None:
        self.weights = weights
        self.total = total
        if total > _HUGE:
            pay_for_digits(total)

    def map(self, function: Callable[[T_co], U], cost: int = 1) -> Weights[U]:
        found: dict[U, int] = {}
        items = self.weights.items()
        for outcome, weight in items if len(items) <= FEW else paced(items, cost + 2):
            result = function(outcome)
            found[result] = found[result] + weight if result in found else weight
        return Weights(found, self.total)

    def then(self, function: Callable[[T_co], Weights[U]]) -> Weights[U]:
        """Rolls this, and then whatever `function` makes of the outcome."""
        items, parts = self.weights.items(), []
        for outcome, weight in items if len(items) <= FEW else paced(items, STORING):
            parts.append((function(outcome), weight))
        return mix(parts, self.total)

    def pair(self, other: Weights[U], function: Callable[[T_co, U], V], cost: int = 1) -> Weights[V]:
        """`function` of two outcomes that do not depend on one another."""
        total = self.total * other.total
        found: dict[V, int] = {}
        for (left, right), weight in _pairs(self.weights.items(), other, cost + size_of(total)):
            result = function(left, right)
            found[result] = found.get(result, 0) + weight
        return tallied(found, total)

    def reduced(self) -> Weights[T_co]:
        """The same chances in the smallest numbers."""
        common = gcd(*self.weights.values())
        if common == 1:
            return self
        return Weights({key: weight // common for key, weight in self.weights.items()}, self.total // common)


class Scale(dict[int, int], Generic[T]):
    """Lets a tally add up distributions that have different totals, over the least that serves them all.

    It holds the factor that brings each total to that `common` one.
    """

    __slots__ = ("common", "owed", "paid", "tally")

    def __init__(self, tally: dict[T, int]) -> None:
        self.tally = tally
        self.common = 1
        self.owed = 0  # states that are not yet paid for
        self.paid = _ROOM

    def __missing__(self, total: int) -> int:
        if self.common % total:
            growth = make_common(self.tally, self.common, total)
            self.common *= growth
            for known in self:
                self[known] *= growth
        factor = self[total] = self.common // total
        return factor

    def share(self, weight: int, drawn: Weights[Any]) -> int:
        """What to multiply the weights of `drawn` by, when it is reached with `weight`.

        Where `drawn` is sure to have few outcomes, there is nothing to pay, and the factor is used directly.
        """
        share = weight * self[drawn.total]
        self.owed += len(drawn.weights) + 1
        if self.owed > _PAID_AT_A_TIME:
            self.pay(share * drawn.total)
        return share

    def pay(self, largest: int) -> None:
        states, self.owed = self.owed * (1 + size_of(largest)), 0
        if len(self.tally) > self.paid:
            states += storing(len(self.tally) - self.paid, largest.bit_length())
            self.paid = len(self.tally)
        if states:
            spend(states)

    def over(self, total: int) -> Weights[T]:
        """The sum, where the weights given to `share` added up to `total`."""
        total *= self.common
        self.pay(total)
        return Weights(self.tally, total)


def make_common(tally: dict[Any, int], common: int, total: int) -> int:
    """Multiplies a tally by the least that makes `common` a multiple of `total`, and gives that."""
    growth = total // gcd(common, total)
    if tally:
        spend(len(tally) * (2 + (growth.bit_length() >> 7)) * size_of(common * growth))
        for outcome in tally:
            tally[outcome] *= growth
    return growth


def tallied(weights: dict[T, int], total: int) -> Weights[T]:
    """A tally that needed no `Scale`, as nothing was rolled."""
    if len(weights) > _ROOM:
        spend(storing(len(weights) - _ROOM, total.bit_length()))
    return Weights(weights, total)


def merged(outcomes: Collection[T], ways: Collection[int]) -> dict[T, int]:
    """Each outcome once, with the sum of its weights. It is quickest if none was there twice."""
    found = dict(zip(outcomes, ways))  # noqa: B905 (a keyword slows it)
    if len(found) < len(ways):
        found = dict.fromkeys(found, 0)
        for outcome, weight in zip(outcomes, ways, strict=True):
            found[outcome] += weight
    return found


def remembered_as_one(function: Callable[P, Weights[T]]) -> Callable[P, Weights[T]]:
    """As `remembered`, and short answers that are alike are one object, which later memos know again.

    Each function has its own, as 1 and True are equal, and one function's outcomes have one type.
    """

    @remembered
    def one(items: tuple[tuple[T, int], ...], total: int) -> Weights[T]:
        return Weights(dict(items), total)

    @remembered
    def work_out(*given: P.args, **named: P.kwargs) -> Weights[T]:
        found = function(*given, **named)
        return found if len(found.weights) > _ROOM else one(tuple(found.weights.items()), found.total)

    return work_out


def states(source: Weights[T]) -> Iterable[tuple[T, int]]:
    """The outcomes and weights of a distribution, for a loop that is about to visit them all."""
    items = source.weights.items()
    if len(items) > _ROOM:
        return paced(items, 3)
    spend(3 * len(items))
    return items


def crossed(earlier: Iterable[tuple[T, int]], source: Weights[U]) -> Iterable[tuple[tuple[T, U], int]]:
    """Each of some `states` with each outcome of a distribution that does not depend on them."""
    firsts = list(earlier)
    bits = max([weight for _, weight in firsts]).bit_length() + source.total.bit_length()
    return _pairs(firsts, source, storing(1, bits))


def _pairs(
    firsts: Collection[tuple[T, int]], source: Weights[U], states_each: int
) -> Iterable[tuple[tuple[T, U], int]]:
    seconds = source.weights.items()
    count = len(firsts) * len(seconds)
    if count > _ROOM:
        afford(count * states_each)
        return _paced_pairs(firsts, seconds, states_each)
    spend(count * states_each)
    return [((first, second), weight * ways) for first, weight in firsts for second, ways in seconds]


def _paced_pairs(
    firsts: Iterable[tuple[T, int]], seconds: Collection[tuple[U, int]], states_each: int
) -> Iterator[tuple[tuple[T, U], int]]:
    for first, weight in firsts:
        for second, ways in paced(seconds, states_each):
            yield (first, second), weight * ways


class Lazy(Weights[T_co]):
    """Pools or lists, which are too many to list: most questions about them are answered without doing so."""

    __slots__ = ()

    def __init__(self) -> None:
        pass

    def listed(self) -> Weights[T_co]:
        raise NotImplementedError

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in ("weights", "total"):
                raise AttributeError(name)
            listed = self.listed()
            self.total, self.weights = listed.total, listed.weights
            return getattr(listed, name)


class Mixed(Lazy[T_co]):
    """One of several distributions, chosen by weight."""

    __slots__ = ("out_of", "parts")

    def __init__(self, parts: Sequence[tuple[Weights[T_co], int]], out_of: int) -> None:
        self.parts = parts
        self.out_of = out_of

    def each(self, function: Callable[[Weights[T_co]], Weights[U]]) -> Weights[U]:
        spend(len(self.parts))
        return mix([(function(part), weight) for part, weight in self.parts], self.out_of)

    def listed(self) -> Weights[T_co]:
        return _added_up(self.parts, self.out_of)


def mix(parts: Sequence[tuple[Weights[T], int]], out_of: int) -> Weights[T]:
    if len(parts) == 1:
        return parts[0][0]
    if len(parts) > 8:
        # Remembered answers come back as the same object, and need adding only once.
        merged: defaultdict[Weights[T], int] = defaultdict(int)
        for part, weight in parts:
            merged[part] += weight
        parts = list(merged.items())
    for part, _ in parts:
        if isinstance(part, Lazy):
            spend(STORING * len(parts))
            return Mixed(parts, out_of)
    return _added_up(parts, out_of)


def _added_up(parts: Sequence[tuple[Weights[T], int]], out_of: int) -> Weights[T]:
    scale, count = 1, 0
    for part, _ in parts:
        count += len(part.weights)
        if scale % part.total:
            scale = lcm(scale, part.total)
    total = out_of * scale
    spend(count * (1 + size_of(total)))
    found: dict[T, int] = {}
    paid = _ROOM
    for part, weight in parts:
        share = weight * (scale // part.total)
        for outcome, ways in part.weights.items():
            found[outcome] = found.get(outcome, 0) + share * ways
        if len(found) > paid:
            spend(storing(len(found) - paid, total.bit_length()))
            paid = len(found)
    return Weights(found, total)


# The same as the methods, for generated code whose first operand takes several lines.
def mapped(source: Weights[T], function: Callable[[T], U]) -> Weights[U]:
    return source.map(function)


def followed(source: Weights[T], function: Callable[[T], Weights[U]]) -> Weights[U]:
    return source.then(function)


def paired(first: Weights[T], second: Weights[U], function: Callable[[T, U], V]) -> Weights[V]:
    return first.pair(second, function)


def certain(outcome: T) -> Weights[T]:
    found: Weights[T] = _blank(Weights)  # half the cost of a call of the class
    found.weights, found.total = {outcome: 1}, 1
    return found


YES = certain(True)
NO = certain(False)


def choose(flag: Weights[bool], yes: Callable[[], Weights[T]], no: Callable[[], Weights[T]]) -> Weights[T]:
    weights = flag.weights
    if len(weights) == 1:
        return yes() if True in weights else no()
    return mix(((yes(), weights[True]), (no(), weights[False])), flag.total)


def settle(flag: Weights[bool], yes: T, otherwise: Weights[T]) -> Weights[T]:
    """The commonest choice of all: a test that settles the matter if passed. It must be able to fail."""
    weights = flag.weights
    if True not in weights:
        return otherwise
    share = weights[False]
    if otherwise.__class__ is not Weights or len(otherwise.weights) > FEW:
        return mix(((certain(yes), weights[True]), (otherwise, share)), flag.total)
    found = {yes: weights[True] * otherwise.total}
    for outcome, ways in otherwise.weights.items():
        found[outcome] = found[outcome] + share * ways if outcome in found else share * ways
    return Weights(found, flag.total * otherwise.total)


def pick(flag: Weights[bool], yes: T, no: T) -> Weights[T]:
    weights = flag.weights
    if len(weights) == 1 or yes == no:
        return certain(yes if True in weights else no)
    return Weights({yes: weights[True], no: weights[False]}, flag.total)


settle_member, pick_member = remembered(settle), remembered(pick)


@remembered
def negated(flag: Weights[bool]) -> Weights[bool]:
    weights = flag.weights
    if len(weights) == 1:
        return NO if True in weights else YES
    return Weights({True: weights[False], False: weights[True]}, flag.total)


_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": eq,
    "!=": ne,
    "<": lt,
    "<=": le,
    ">": gt,
    ">=": ge,
}


def compare(left: Weights[Any], operator: str, right: object) -> Weights[bool]:
    weights = left.weights
    if len(weights) > FEW * 4:
        spend(len(weights))
    holds = map(_COMPARISONS[operator], weights, repeat(right))
    return _flag(sum(compress(weights.values(), holds)), left.total)


def _flag(true: int, total: int) -> Weights[bool]:
    if true == 0:
        return NO
    if true == total:
        return YES
    common = gcd(true, total) if total < _HUGE else 1
    return Weights({True: true // common, False: (total - true) // common}, total // common)


def both(first: Weights[bool], then: Callable[[], Weights[bool]]) -> Weights[bool]:
    if True not in first.weights:
        return NO
    second = then()
    return _flag(first.weights[True] * second.weights.get(True, 0), first.total * second.total)


def either(first: Weights[bool], otherwise: Callable[[], Weights[bool]]) -> Weights[bool]:
    if False not in first.weights:
        return YES
    second = otherwise()
    total = first.total * second.total
    return _flag(total - first.weights[False] * second.weights.get(False, 0), total)


def until(tries: Weights[T], holds: Callable[[T], Weights[bool]], where: str) -> Weights[T]:
    """The odds of one try, given that it `holds`."""
    standing = [
        (outcome, weight, holds(outcome)) for outcome, weight in paced(tries.weights.items(), STORING)
    ]
    scale = lcm(*{flag.total for _, _, flag in standing})
    found = {
        outcome: weight * flag.weights[True] * (scale // flag.total)
        for outcome, weight, flag in standing
        if True in flag.weights
    }
    if not found:
        raise never_holds(where)
    return Weights(found, sum(found.values()))


def joint(function: Callable[..., T], *parts: Weights[Any]) -> Weights[T]:
    """`function` of any number of outcomes that do not depend on one another."""
    sure = [outcome for part in parts if len(part.weights) == 1 for outcome in part.weights]
    if len(sure) == len(parts):
        return certain(function(*sure))
    outcomes: Weights[tuple[Any, ...]] = certain(())
    for part in parts[:-1]:
        outcomes = outcomes.pair(part, lambda earlier, outcome: (*earlier, outcome))
    return outcomes.pair(parts[-1], lambda earlier, outcome: function(*earlier, outcome))


class _Reached(Exception):
    pass


def once(roll: Callable[[], Weights[T]], use: Callable[[Callable[[], T]], Weights[U]]) -> Weights[U]:
    """`use` sees one outcome of `roll` however often it asks. If it never asks, `roll` cannot fail it."""
    reached = _Reached()

    def ask() -> T:
        raise reached

    try:
        return use(ask)
    except _Reached as signal:
        if signal is not reached:
            raise
    return roll().then(lambda outcome: use(lambda: outcome))
