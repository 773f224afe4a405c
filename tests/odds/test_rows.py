"""The odds of records that are kept as rows, where they are too many to enumerate or a program's own."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import rulewright
from rulewright.runtime.allowance import caches
from tests import support

RULES = """
record Pair
  left: number
  right: number = 0

rule spread (sides: 1+, by: number = 0) -> Pair
  x = D(sides)
  result Pair(round_down(x / 2) + by, by)

rule turned (sides: 1+) -> Pair
  both = spread(sides)
  result Pair(both.right, min(both.left, 3000))

rule mixed (parts: 1+, sides: 1+) -> Pair
  x = D(parts)
  y = D2
  result spread(sides + y, min(x, 3, x) * y)

rule listed (parts: 1+) -> Pair
  x = D(parts)
  both = spread(min(x, 5) + 40)
  result Pair(min(both.left, 7), both.right + min(x, 2))

rule own_or_made (own: Pair, x: number) -> Pair
  result if x == 1 then own else spread(2)

rule sometimes (own: Pair) -> Pair
  x = D2
  y = D2
  result own_or_made(own, x * y + x - y)

rule kept_whole (own: Pair) -> Pair
  both = sometimes(own)
  result if both.left > 0 then both else Pair(0, 9)

rule read_twice (own: Pair) -> number
  both = sometimes(own)
  result both.left + both.left * both.right

rule over (count: 1+) -> number
  x = D(count)
  both = spread(400, x)
  result min(both.left - both.right, x, 1)
"""


@pytest.fixture
def game():
    caches.clear()
    return support.module(RULES)


def chances(weighted):
    found = Counter()
    for outcome, chance in weighted:
        found[outcome] += chance
    return dict(found)


def as_pairs(odds):
    return {(each.left, each.right): chance for each, chance in odds.items()}


@pytest.mark.parametrize("sides", [4, 100, 9000])
def test_rows_are_read_alike_the_first_time_and_later(game, sides):
    expected = chances(((0, min(x // 2, 3000)), Fraction(1, sides)) for x in range(1, sides + 1))
    assert as_pairs(game.odds.turned(sides)) == expected
    game.odds._turned.cache_clear()
    assert as_pairs(game.odds.turned(sides)) == expected


@pytest.mark.parametrize(("parts", "sides"), [(3, 2), (3, 60), (300, 60), (3000, 2)])
def test_a_mixture_of_rows(game, parts, sides):
    expected = chances(
        ((z // 2 + min(x, 3) * y, min(x, 3) * y), Fraction(1, parts * 2 * (sides + y)))
        for x, y in product(range(1, parts + 1), (1, 2))
        for z in range(1, sides + y + 1)
    )
    assert as_pairs(game.odds.mixed(parts, sides)) == expected


@pytest.mark.parametrize("parts", [1, 5, 400])
def test_rows_listed_for_each_of_many_states(game, parts):
    expected = chances(
        ((min(z // 2, 7), min(x, 2)), Fraction(1, parts * (min(x, 5) + 40)))
        for x in range(1, parts + 1)
        for z in range(1, min(x, 5) + 41)
    )
    assert as_pairs(game.odds.listed(parts)) == expected


@pytest.mark.parametrize("rule", ["sometimes", "kept_whole"])
def test_a_record_of_a_programs_own_class_keeps_it(game, rule):
    class Mine(game.Pair):
        pass

    odds = getattr(game.odds, rule)(Mine(1, 0))
    assert odds[Mine(1, 0)] == Fraction(1, 2)
    assert odds[game.Pair(1, 0)] == Fraction(1, 4)


def test_long_answers_that_a_caller_reads_once_are_let_go(game):
    assert game.odds.over(200).chance(0) == Fraction(1, 400)
    assert game.odds._spread.cache_info().currsize < 20


def test_they_are_kept_once_one_is_asked_for_again(game):
    game.odds.over(200)
    game.odds.over(199)
    misses = game.odds._spread.cache_info().misses
    assert game.odds.over(198).chance(0) == Fraction(1, 400)
    assert game.odds._spread.cache_info().misses == misses


def test_long_answers_that_a_program_asked_for_are_kept(game):
    for by in range(40):
        game.odds.spread(400, by)
    assert game.odds._spread.cache_info().currsize == 40


def test_a_field_that_a_programs_own_class_overrides_is_read_as_a_roll_reads_it(game):
    class Hasted(game.Pair):
        left = property(lambda self: 6, lambda self, value: None)

    assert game.odds.read_twice(Hasted(3, 1))[12] == Fraction(1, 2)


def test_a_loaded_book_is_asked_about_a_record_whose_default_is_worked_out(tmp_path):
    path = tmp_path / "game.rule"
    path.write_text("value pace = 4\nrecord Unit\n  models: number\n  movement: number = pace + 1\n", "utf-8")
    book = rulewright.load(path)
    odds = rulewright.ask(book, "Unit(models: D2)").odds()
    assert dict(odds) == {book.Unit(1, 5): Fraction(1, 2), book.Unit(2, 5): Fraction(1, 2)}
