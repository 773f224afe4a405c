"""The operations of the rule language that Python has no plain spelling for. `where` names the place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, Literal, NoReturn, TypeVar, overload

from .errors import RuleError
from .limits import limited, spend
from .values import Kind, Target, rank

T = TypeVar("T")
U = TypeVar("U")
Ordered = TypeVar("Ordered", int, Fraction, Target)


def finite(target: Target, where: str) -> int:
    if isinstance(target, int):
        return target
    raise RuleError("A number is needed here, but this is `never`.", where)


def present(value: T | None, where: str) -> T:
    if value is None:
        raise RuleError("A value is needed here, but this is `none`.", where)
    return value


def unless_none(value: T | None, convert: Callable[[T], U]) -> U | None:
    return None if value is None else convert(value)


def divisor(number: Ordered, where: str) -> Ordered:
    if number == 0:
        raise RuleError("This divides by zero.", where)
    return number


def divide_up(number: int, by: int) -> int:
    return -(-number // by)


# A few small dice fall in so few ways that remembering the answers is quicker than sorting them.
@lru_cache(maxsize=8192)
def sum_of_highest(kept: int, *dice: int) -> int:
    return sum(sorted(dice, reverse=True)[:kept])


@lru_cache(maxsize=8192)
def sum_of_lowest(kept: int, *dice: int) -> int:
    return sum(sorted(dice)[:kept])


def highest(numbers: Sequence[Ordered], where: str) -> Ordered:
    if not numbers:
        raise RuleError("There is nothing to take the highest of.", where)
    return max(numbers)


def lowest(numbers: Sequence[Ordered], where: str) -> Ordered:
    if not numbers:
        raise RuleError("There is nothing to take the lowest of.", where)
    return min(numbers)


@overload
def clamp(number: int, low: int, high: int) -> int: ...
@overload
def clamp(number: Fraction, low: Fraction, high: Fraction) -> Fraction: ...
@overload
def clamp(number: Target, low: Target, high: Target) -> Target: ...
def clamp(number: Target | Fraction, low: Target | Fraction, high: Target | Fraction) -> Target | Fraction:
    """`max(low, min(number, high))`, so `low` wins if the limits cross."""
    capped = high if number > high else number
    return low if capped < low else capped


def total(targets: Iterable[Target]) -> Target:
    found: Target = 0
    for target in targets:
        found += target
    return found


def sum_of_fractions(fractions: Iterable[Fraction], where: str) -> Fraction:
    """Each one can lengthen the denominator, and so slow down the next."""
    found = Fraction()
    for fraction in fractions:
        found = limited(found + fraction, where)
    return found


def between(number: Target | Fraction, low: Target | Fraction, high: Target | Fraction) -> bool:
    return low <= number <= high


def distinct(items: Iterable[T]) -> tuple[T, ...]:
    found = tuple(dict.fromkeys(items))
    spend(len(found))
    return found


def without(items: Iterable[T], unwanted: Iterable[object]) -> tuple[T, ...]:
    gone = set(unwanted)
    found = tuple([item for item in items if item not in gone])
    spend(len(found))
    return found


def without_each(items: Sequence[T], unwanted: Sequence[object]) -> tuple[T, ...]:
    """Less one copy, the first, for each that is unwanted."""
    spend(len(items) + len(unwanted))
    owed, found = Counter(unwanted), []
    for item in items:
        if owed.get(item):
            owed[item] -= 1
        else:
            found.append(item)
    return tuple(found)


def item(items: Sequence[T], place: int, where: str) -> T:
    if 1 <= place <= len(items):
        return items[place - 1]
    raise no_item(place, len(items), where)


def no_item(place: int, length: int, where: str) -> RuleError:
    reason = "places count from 1" if place < 1 else f"the last is number {length:,}"
    return RuleError(f"There is no item number {place:,}: {reason if length else 'there are none'}.", where)


def rising(items: Sequence[T]) -> tuple[T, ...]:
    """Of numbers, of a kind's members, or of texts."""
    spend(len(items))
    found: list[Any] = list(items)
    found.sort(key=rank if found and isinstance(found[0], Kind) else None)
    return tuple(found)


def kept(
    numbers: Sequence[T], action: Literal["keep", "drop"], end: Literal["highest", "lowest"], count: int
) -> tuple[T, ...]:
    """Highest first, like the dice of a pool."""
    falling, count = rising(numbers)[::-1], max(0, count)
    cut = count if end == "highest" else max(0, len(falling) - count)
    return falling[:cut] if (action == "keep") == (end == "highest") else falling[cut:]


def plural(number: object, one: str, many: str) -> str:
    return one if number == 1 else many


def once(work_out: Callable[[], T]) -> Callable[[], T]:
    """`usual`: worked out when it is first reached, and the same from then on."""
    found: list[T] = []

    def usual() -> T:
        if not found:
            found.append(work_out())
        return found[0]

    return usual


def layered(specials: Iterable[U], amend: Callable[[U, Callable[[], T]], T], usual: Callable[[], T]) -> T:
    """Applies one amendment for each of a special's applications, the first innermost."""
    for special in specials:
        usual = partial(amend, special, usual)
    return usual()


def fail(error: RuleError) -> NoReturn:
    raise error
