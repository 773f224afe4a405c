"""Single rolls with d20. Expressions are parsed once, and each stage of an attack is one roll."""

from functools import cache

import d20

from tests.benchmarks.by_hand import Cast, severity

parsed = cache(d20.parse)


def faces(expression):
    return [die.number for die in d20.roll(parsed(expression)).expr.roll.keptset]


def w1a():
    return d20.roll(parsed("4 + 3d6kh2")).total


def w2(count):
    dice = faces(f"{count}d6")
    return Cast(severity(sum(dice)), dice.count(6) >= 2)


def w3(attacks):
    hits = faces(f"{attacks}d6ro1")
    wounds = hits.count(6) + sum(face >= 4 for face in faces(f"{sum(3 <= hit < 6 for hit in hits)}d6"))
    for _save in range(2):
        wounds = sum(face < 5 for face in faces(f"{wounds}d6"))
    return sum(min(face + 1, 3) for face in faces(f"{wounds}d3"))
