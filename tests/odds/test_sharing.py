"""Distributions that several questions or passes share, and those whose rows are merged late."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from rulewright.runtime import RuleError
from tests import support

RULES = """
kind Mood: calm, wary, wild

record Blow
  hits: number
  noise: number = 0

record Report
  before: number
  mood: Mood
  after: number

rule blow (sides: 1+) -> Blow
  result Blow(D(sides))

rule duel (rounds: list of number, left_sides: 1+, right_sides: 1+, most: number) -> list of number
  left = 0
  right = 0
  repeat for round in rounds
    on_left = blow(if round == 0 then 1 else left_sides + min(right, 1))
    on_right = blow(right_sides)
    left = min(left + on_left.hits, most)
    right = right + on_right.hits + on_right.noise
  result [left, right]

rule wounds (dice: 1+, most: number) -> number
  result min(dice D3, most)

rule fussy (x: number) -> flag
  require x > 0 else "Too low."
  result D2 == 1

rule mood (needed: number, x: number) -> Mood
  result cases
    D6 >= needed: calm
    fussy(x): wary
    otherwise: wild

rule report (needed: number, x: number) -> Report
  result Report(x, mood(needed, x), x + 1)
"""


@pytest.fixture(scope="module")
def game():
    return support.module(RULES)


def duel(rounds, left_sides, right_sides, most):
    states = {(0, 0): Fraction(1)}
    for each in rounds:
        reached = Counter()
        for (left, right), chance in states.items():
            sides = left_sides + min(right, 1) if each else 1
            for x, y in product(range(1, sides + 1), range(1, right_sides + 1)):
                reached[min(left + x, most), right + y] += chance / (sides * right_sides)
        states = reached
    return dict(states)


@pytest.mark.parametrize(
    "given",
    [
        ([], 2, 2, 9),
        ([0], 2, 3, 9),
        ([1], 3, 1, 9),
        ([1, 1, 0, 1], 2, 3, 4),
        ([1, 1, 0, 1], 2, 3, 5),
        ([1, 1], 12, 12, 20),
        ([1], 70, 70, 69),
    ],
)
def test_passes_that_cross_two_rolls(game, given):
    assert dict(game.odds.duel(*given)) == duel(*given)


@pytest.mark.parametrize("most", [-1, 3, 8, 9, 10])
def test_a_cap(game, most):
    counts = Counter(min(sum(dice), most) for dice in product((1, 2, 3), repeat=3))
    assert dict(game.odds.wounds(3, most)) == {total: Fraction(ways, 27) for total, ways in counts.items()}


def test_a_later_case_fails_only_if_it_can_be_reached(game):
    assert dict(game.odds.mood(1, 0)) == {game.Mood.calm: 1}
    with pytest.raises(RuleError, match="Too low"):
        game.odds.mood(2, 0)


@pytest.mark.parametrize(("needed", "calm"), [(5, Fraction(1, 3)), (4, Fraction(1, 2)), (7, 0)])
def test_a_record_with_one_rolled_field(game, needed, calm):
    chances = zip(game.Mood, (calm, Fraction(1 - calm, 2), Fraction(1 - calm, 2)), strict=True)
    expected = {game.Report(3, mood, 4): chance for mood, chance in chances if chance}
    assert dict(game.odds.report(needed, 3)) == expected
