"""Odds worked out without the compiler, for tests to compare with."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

FACES = range(1, 7)


def chances(outcomes):
    """The odds of equally likely outcomes."""
    counts = Counter(outcomes)
    return {outcome: Fraction(count, counts.total()) for outcome, count in counts.items()}


@cache
def binomial(tries, chance):
    return {n: comb(tries, n) * chance**n * (1 - chance) ** (tries - n) for n in range(tries + 1)}
