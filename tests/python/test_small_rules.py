"""Small rules skip the budget and the calls of checks. They must refuse all that larger ones do."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum

import pytest

from rulewright.runtime import Budget, LimitError, Rolls, RuleError
from tests import support

RULES = """
    kind Cover: open, wall

    rule shot (needed: 2..6, bonus: number = 0, aimed: flag = false, cover: Cover = open) -> number
      result D6 + bonus - needed + (if aimed and cover == open then 1 else 0)

    rule hidden (int: number, bool: flag, type: number) -> number
      result if bool then int else type

    rule worst (scores: list of 1..6) -> number
      result min(scores)

    rule volley (shots: 0+) -> number
      result count(shots times D6 >= 4)

    rule turns (most: 1..6) -> number
      total = 0
      repeat most times
        total = total + D6
      result total

    rule stretched (most: 1..6, laps: 1..3) -> number
      total = 0
      repeat laps times
        repeat most times
          total = total + 1
      result total

    rule beyond (least: number) -> number
      roll = D6 until roll > least
      result roll

    rule pair -> number
      dice = 2D6 until count(dice showing 6) == 1
      result dice

    rule lesser -> number
      dice = 2D6 until dice > 7
      result min(dice)

    rule coded -> list of number
      result [D66, D666, 2 * D66, 100 - D66]
"""


@pytest.fixture(scope="module")
def game():
    return support.module(RULES)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ((1,), "needed"),
        ((7,), "needed"),
        ((4.0,), "needed"),
        (("4",), "needed"),
        ((4, True), "bonus"),
        ((4, 0, 1), "aimed"),
        ((4, 0, False, "open"), "cover"),
    ],
)
def test_bad_inputs_are_refused(game, given, name):
    with pytest.raises(RuleError, match=f"shot: `{name}` must be"):
        game.shot(*given)


def test_a_rule_and_its_input_may_be_called_type():
    game = support.module("rule type (type: 1..6, is_doubled: flag = false) -> number\n  result type + 1\n")
    assert game.type(2) == 3
    with pytest.raises(game.RuleError, match="from 1 to 6"):
        game.type(True)


@pytest.mark.parametrize("result", ["D6", "D6 + count([x for x in 1..200 if x < 0])"])
def test_a_new_thread_finds_dice_whatever_the_book_has_named(result):
    names = "record AttributeError\n  size: number = 0\nvalue this_thread = 1\n"
    game = support.module(f"{names}rule go -> number\n  result {result}\n")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: {game.go() for _ in range(300)}).result() == {1, 2, 3, 4, 5, 6}


def test_a_fault_in_the_callers_own_dice_is_not_hidden(game):
    class Broken(random.Random):
        random = property(lambda self: self.source.random)

    with pytest.raises(AttributeError, match="source"):
        game.shot(4, rng=Broken())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_does_not_roll_its_parents_dice():
    game = support.module("rule go -> number\n  result D6\n")
    game.go()
    reading, writing = os.pipe()
    child = os.fork()
    rolls = bytes(game.go() for _ in range(40))
    if not child:
        os.write(writing, rolls)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        theirs = pipe.read()
    os.waitpid(child, 0)
    assert len(theirs) == 40
    assert theirs != rolls


def test_unusual_inputs_are_converted(game):
    four = IntEnum("Score", {"four": 4}).four
    assert game.shot(four, 10**20, rng=Rolls([5])) == 10**20 + 1
    assert type(game.worst([four])) is int
    assert (game.hidden(1, True, 2), game.hidden(1, False, 2)) == (1, 2)
    with pytest.raises(LimitError, match="digits"):
        game.shot(4, -(10**1000))
    with pytest.raises(RuleError, match="`rng` must be"):
        game.worst([1], rng=7)


@pytest.mark.parametrize("scores", [[1, 7], [0], [True], [2.0], [3] * 40 + [7]])
def test_bad_items_are_refused(game, scores):
    with pytest.raises(RuleError, match="each item of `scores` must be a whole number from 1 to 6"):
        game.worst(scores)


def test_only_rules_that_could_reach_a_limit_have_a_budget(game):
    rules = "volley", "turns", "stretched", "beyond"
    assert [name for name in rules if "Budget" in getattr(game, name).__code__.co_names] == ["stretched"]
    assert game.turns(2, rng=Rolls([3, 4])) == 7


def test_a_rule_with_no_budget_keeps_to_the_limits(game):
    with pytest.raises(LimitError, match="100,000 items"):
        game.volley(100_001)
    with pytest.raises(LimitError, match="second"), game.time_limit(1e-6):
        game.volley(100_000)
    with pytest.raises(RuleError, match="can never hold"):
        game.beyond(6)


@pytest.mark.parametrize("misses", [0, 49, 50, 51, 300])
def test_until_takes_the_dice_of_each_try(game, misses):
    for rule, miss, hit, result in (
        (lambda rng: game.beyond(4, rng=rng), [2], [5], 5),
        (game.pair, [6, 6], [2, 6], 8),
        (game.lesser, [3, 4], [5, 3], 3),
    ):
        dice = Rolls([*miss * misses, *hit, 1])
        assert (rule(rng=dice), dice.left) == (result, (1,))


def test_digits_are_rolled_from_the_left(game):
    assert game.coded(rng=Rolls([1, 2, 3, 4, 5, 6, 1, 2, 3])) == (12, 345, 122, 77)


def test_short_repeats_that_nest_through_calls_are_paid_for():
    rules = "rule level_0 -> number\n  result D6\n" + "".join(
        f"rule level_{n + 1} -> number\n  x = 0\n  repeat 30 times\n    x = level_{n}()\n  result x\n"
        for n in range(4)
    )
    with pytest.raises(LimitError, match="operations"), Budget("", work=50_000):
        support.module(rules).level_4()
