"""Single rolls as a programmer would write them with no library."""

from random import random
from typing import NamedTuple


class Cast(NamedTuple):
    band: int
    irresistible: bool


def w1a(move=4):
    dice = sorted([int(random() * 6) + 1 for _ in range(3)])
    return move + dice[1] + dice[2]


def severity(total):
    for band, top in enumerate((2, 6, 11, 17, 23, 41)):
        if total <= top:
            return band
    return 6


def w2(count):
    dice = [int(random() * 6) + 1 for _ in range(count)]
    return Cast(severity(sum(dice)), dice.count(6) >= 2)


def attack():
    hit = int(random() * 6) + 1
    if hit == 1:
        hit = int(random() * 6) + 1
    wounded = hit == 6 or (hit >= 3 and int(random() * 6) + 1 >= 4)
    unsaved = wounded and int(random() * 6) + 1 < 5 and int(random() * 6) + 1 < 5
    return min(int(random() * 3) + 2, 3) if unsaved else 0


def w3(attacks):
    return sum([attack() for _ in range(attacks)])
