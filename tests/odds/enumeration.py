"""Odds by the plainest method there is: feed every possible sequence of dice to the resolver."""

from collections import defaultdict
from fractions import Fraction

from rulewright.runtime import Roller


class TooManySequences(Exception):
    pass


class _EveryWay(Roller):
    """Rolls the sequences in turn, like a mileometer whose length depends on its digits."""

    def __init__(self):
        super().__init__()
        self.sequence = []
        self.used = 0

    def die(self, sides):
        if self.used == len(self.sequence):
            self.sequence.append([1, sides])
        self.used += 1
        return self.sequence[self.used - 1][0]

    def advance(self):
        self.used = 0
        while self.sequence and self.sequence[-1][0] == self.sequence[-1][1]:
            self.sequence.pop()
        if self.sequence:
            self.sequence[-1][0] += 1
        return bool(self.sequence)


def enumerated(roll, most=100_000):
    """The chance of each result of `roll(dice)`."""
    dice, chances = _EveryWay(), defaultdict(Fraction)
    for _ in range(most):
        result, ways = roll(dice), 1
        for _, sides in dice.sequence:
            ways *= sides
        chances[result] += Fraction(1, ways)
        if not dice.advance():
            return dict(chances)
    raise TooManySequences
