"""A step's `until`: trying again, and finding out whether any dice at all would do."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

from .dice import Roller
from .errors import LimitError, RuleError
from .limits import Budget, spend

T = TypeVar("T")
R = TypeVar("R", bound=Roller)

QUICK_TRIES = tuple(range(50))  # that a resolver may make by itself, before it turns to `until`
_PATIENCE = 200  # tries, after which each is matched by a look at one way in which the dice could fall
_MOST_DICE = 100  # in one such way. An `until` within an `until` has ways without end.


def never_holds(where: str) -> RuleError:
    return RuleError("What follows `until` can never hold.", where)


def until(
    dice: R,
    roll: Callable[[R], T],
    holds: Callable[[R, T], bool],
    where: str,
    work: int,
    rejected: Callable[[T], None] | None = None,
    tries: int = 0,
) -> T:
    """The first try that `holds`. Each is about `work` operations, and only the roll's limits end them.

    `tries` have failed already.
    """

    def holds_with(way: Roller) -> bool:
        aside = cast(R, dice.aside(way))
        return holds(aside, roll(aside))

    search: _Search | None = None
    try:
        with Budget(where):
            while not holds(dice, value := roll(dice)):
                tries += 1
                spend(work, where)
                if rejected is not None:
                    rejected(value)
                if tries >= _PATIENCE:
                    search = search or _Search(holds_with, where, work)
                    search.look()
    except LimitError as error:
        if search is None:
            raise
        verdict = "It can, but too seldom." if search.has_found else "Perhaps it never can."
        message = f"What follows `until` has not held in {tries:,} tries. {verdict} {error.reason}"
        raise LimitError(message, where) from None
    return value


class _Search:
    """Goes through the ways in which one try's dice could fall. It uses up none of the roll's own."""

    def __init__(self, holds_with: Callable[[Roller], bool], where: str, work: int) -> None:
        self._holds_with, self._where, self._work = holds_with, where, work
        self._ways = _EveryWay()
        self._is_over = self.has_found = False

    def look(self) -> None:
        if self._is_over:
            return
        spend(self._work, self._where)
        try:
            self._is_over = self.has_found = self._holds_with(self._ways)
        except RuleError:  # real dice may never fall that way, so it is no failure of this roll
            self._is_over = True
        if not self._is_over and not self._ways.advance():
            raise never_holds(self._where)


class _EveryWay(Roller):
    """Gives each sequence of faces in turn, like a mileometer whose length depends on its digits."""

    def __init__(self) -> None:
        super().__init__()
        self._faces: list[tuple[int, int]] = []  # each with its die's sides
        self._used = 0

    def die(self, sides: int) -> int:
        if self._used == _MOST_DICE:
            raise LimitError("These are too many dice to go through.")
        if self._used == len(self._faces):
            self._faces.append((1, sides))
        self._used += 1
        return self._faces[self._used - 1][0]

    def advance(self) -> bool:
        """False once every way has been given."""
        self._used = 0
        while self._faces:
            face, sides = self._faces.pop()
            if face < sides:
                self._faces.append((face + 1, sides))
                return True
        return False
