from collections import Counter
from fractions import Fraction

FACES = range(1, 7)


def chances(outcomes):
    """The odds of equally likely outcomes."""
    counts = Counter(outcomes)
    return {outcome: Fraction(count, counts.total()) for outcome, count in counts.items()}
