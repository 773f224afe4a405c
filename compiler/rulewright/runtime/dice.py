"""Where the dice come from: a seed, a `random.Random`, or a player's own hand."""

from __future__ import annotations

import os
import random
import reprlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import Protocol, TypeAlias, TypeVar, cast

from .errors import DiceError, LimitError, OutOfDice, RuleError
from .limits import MOST_DICE, MOST_SIDES, spend, too_many_dice
from .values import Digits, Target

T = TypeVar("T")

_BYTES_AT_A_TIME = 256  # part of what a seed means: another figure would give other rolls
_SMALL_POOL = 64


class Roller:
    """A source of dice. A subclass need only define `die`."""

    d3: Callable[[], int]
    d6: Callable[[], int]

    def __init__(self) -> None:
        self.d3 = partial(self.die, 3)
        self.d6 = partial(self.die, 6)

    def die(self, sides: int) -> int:
        raise NotImplementedError

    def pool(self, count: int, sides: int, where: str = "") -> list[int]:
        if count > _SMALL_POOL:
            _allow_pool(count, where)
        _allow_sides(sides, where)
        if isinstance(sides, Digits):
            return [sides.roll(self) for _ in range(count)]
        return [self.die(sides) for _ in range(count)]

    def reroll(self, faces: Sequence[int], sides: int, low: Target, high: Target | None = None) -> list[int]:
        """Rolls again those from `low` to `high`, or those that show `low` if there is no `high`."""
        high = low if high is None else high
        if type(sides) is Digits:
            return [sides.roll(self) if low <= face <= high else face for face in faces]
        return [self.die(sides) if low <= face <= high else face for face in faces]

    def aside(self, source: Roller) -> Roller:
        """What a rule can use in place of these dice, to learn what `source` would give and leave no mark."""
        return source

    def draw(self, count: int, items: Sequence[T], where: str = "") -> tuple[T, ...]:
        return taken(items, self.places(count, len(items), where))

    def places(self, count: int, among: int, where: str = "") -> list[int]:
        """The dice of a draw: for each item, its place among those that are left."""
        allow_draw(count, among, where)
        spend(among + max(count, 0) * (among >> 8), where)
        return [self.pool(1, among - gone, where)[0] for gone in range(count)]


def allow_draw(count: int, among: int, where: str) -> None:
    if count > among:
        left = {0: "there is nothing", 1: "there is only 1"}.get(among, f"there are only {among:,}")
        raise RuleError(f"This draws {count:,}, but {left} to draw from.", where)
    if count > MOST_DICE:
        raise LimitError(f"A draw can take at most {MOST_DICE:,} items.", where)


def taken(items: Sequence[T], places: Iterable[int]) -> tuple[T, ...]:
    left = list(items)
    return tuple([left.pop(place - 1) for place in places])


def _allow_pool(count: int, where: str) -> None:
    if count > MOST_DICE:
        raise too_many_dice(where)
    spend(count, where)


def sides(number: int, where: str) -> int:
    """The `n` of `D(n)`."""
    if number < 1:
        raise RuleError(f"A die needs at least one side, but this would have {number:,}.", where)
    _allow_sides(number, where)
    return number


def _allow_sides(sides: int, where: str) -> None:
    if not 1 <= sides <= MOST_SIDES:
        raise LimitError(f"A die has from 1 to {MOST_SIDES:,} sides.", where)


class Dice(Roller):
    """Fair dice. One seed gives the same rolls on every machine and version of Python."""

    def __init__(self, seed: int | str | bytes | None = None) -> None:
        if not isinstance(seed, int | str | bytes | None):
            raise RuleError(f"A seed is a whole number or a text, not {reprlib.repr(seed)}.", "Dice")
        self.seed = seed
        self._random = random.Random(seed)
        self._faces: dict[int, Iterator[int]] = {}
        # Bound methods of iterators that are written in C: the commonest dice run no Python at all.
        self.d3 = self._start(3).__next__
        self.d6 = self._start(6).__next__

    def _start(self, sides: int, where: str = "") -> Iterator[int]:
        _allow_sides(sides, where)
        if isinstance(sides, Digits):  # not kept, as it holds on to these dice
            return iter(partial(sides.roll, self), None)
        draw = partial(_small_dice if sides < 256 else _large_die, self._random, sides)
        faces = self._faces[sides] = chain.from_iterable(iter(draw, None))
        return faces

    def die(self, sides: int) -> int:
        return next(self._faces.get(sides) or self._start(sides))

    def pool(self, count: int, sides: int, where: str = "") -> list[int]:
        if count > _SMALL_POOL:
            _allow_pool(count, where)
        elif count < 0:
            return []
        return [*islice(self._faces.get(sides) or self._start(sides, where), count)]

    def places(self, count: int, among: int, where: str = "") -> list[int]:
        if not count <= among <= _SMALL_POOL:
            return super().places(count, among, where)
        spend(among, where)
        return list(map(self.die, range(among, among - count, -1)))

    def __repr__(self) -> str:
        return f"Dice(seed={self.seed!r})"


def _small_dice(source: random.Random, sides: int) -> Sequence[int]:
    return source.randbytes(_BYTES_AT_A_TIME).translate(*_faces_of_bytes(sides))


@cache
def _faces_of_bytes(sides: int) -> tuple[bytes, bytes]:
    """The face that each byte stands for, and the bytes to throw away so that all faces are as likely."""
    return bytes(byte % sides + 1 for byte in range(256)), bytes(range(256 - 256 % sides, 256))


def _large_die(source: random.Random, sides: int) -> Sequence[int]:
    drawn = source.getrandbits(sides.bit_length())
    return (drawn + 1,) if drawn < sides else ()


class Rolls(Roller):
    """The dice that a player really rolled, in the order in which the rules ask for them."""

    def __init__(self, faces: Iterable[int] = ()) -> None:
        super().__init__()
        self._faces = tuple(faces) if isinstance(faces, Iterable) else (None,)
        self._used = 0
        self._where = ""  # the rule that was called, or the step if that is known
        if not all(type(face) is int and 1 <= face <= MOST_SIDES for face in self._faces):
            if all(type(face) is int for face in self._faces):
                raise DiceError(f"A die shows from 1 to at most {MOST_SIDES:,}.", "Rolls")
            raise DiceError(f"Give a list of faces, such as [3, 5]; not {reprlib.repr(faces)}.", "Rolls")

    @property
    def left(self) -> tuple[int, ...]:
        """The dice that have not been used."""
        return self._faces[self._used :]

    def pool(self, count: int, sides: int, where: str = "") -> list[int]:
        outer, self._where = self._where, where or self._where
        try:
            return super().pool(count, sides, where)
        finally:
            self._where = outer

    def die(self, sides: int) -> int:
        used = self._used
        if used == len(self._faces):
            given = {0: "no dice were", 1: "only 1 die was"}.get(used, f"only {used} dice were")
            error = OutOfDice(f"The dice ran out: {given} given, and a D{sides} is needed next.", self._where)
            error.sides = sides
            raise error
        face = self._faces[used]
        if face > sides:
            raise DiceError(f"Die number {used + 1} is a D{sides}, which cannot show {face}.", self._where)
        self._used += 1
        return face

    def __repr__(self) -> str:
        return f"Rolls({list(self.left)})"


class _Borrowed(Roller):
    """Draws no more than it uses, so that the owner's `seed` and `setstate` keep their meaning."""

    def __init__(self, source: random.Random) -> None:
        draw = self._draw = source.random
        self.d3 = lambda: int(draw() * 3) + 1
        self.d6 = lambda: int(draw() * 6) + 1

    def die(self, sides: int) -> int:
        return int(self._draw() * sides) + 1


class _ThisThread(Protocol):
    dice: Roller  # of a roll that is given none; missing until the thread's first


this_thread = cast(_ThisThread, threading.local())  # a subclass would be slower to read


def _new_dice() -> Roller:
    this_thread.dice = Dice()
    return this_thread.dice


if hasattr(os, "register_at_fork"):  # or else parent and child would roll alike
    os.register_at_fork(after_in_child=_new_dice)

Rng: TypeAlias = Roller | random.Random | None


def roller(rng: Rng, where: str = "") -> Roller:
    """The dice that a caller's `rng` stands for."""
    if type(rng) is Dice:
        return rng
    if rng is None:
        return getattr(this_thread, "dice", None) or _new_dice()
    if isinstance(rng, Roller):
        if isinstance(rng, Rolls):
            rng._where = where
        return rng
    if isinstance(rng, random.Random):
        return _Borrowed(rng)
    raise RuleError(f"`rng` must be Dice, Rolls, a random.Random or None, not {reprlib.repr(rng)}.", where)
