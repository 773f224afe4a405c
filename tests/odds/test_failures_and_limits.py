"""A failure with any chance fails the question, one with none does not, and no question runs away."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from rulewright.runtime import LimitError, RuleError
from rulewright.runtime.allowance import BudgetError, caches, state_budget
from tests import support

BOOK = """
record Model
  rules: specials = []

rule risky (most: number) -> number
  roll = 10D6
  require roll <= most else "Rolled {roll}."
  result 1

rule wordless -> number
  thrown = 3D6
  require count(thrown showing 6) + D2 < 5
  result thrown

rule dead_but_dangerous -> number
  unused = 1 / (D6 - 6)
  result 1

rule banded (bonus: number) -> 1..6
  result D6 + bonus

rule last_test (passes: number) -> number
  left = 2
  repeat passes times until 1 / left < 0
    left = left - D1
  result left

rule amended (model: Model, reach: flag) -> number
  score = risky(59) + D2
  result score

special careful
  amend amended.score for model: if reach then usual - usual else D2 + 0

rule squared (passes: number) -> number
  x = D6 + 1
  repeat passes times
    x = x * x
  result x

rule digits (passes: number) -> number
  x = 0
  repeat passes times
    x = x * 10 + D10
  result x

rule nested (passes: number) -> number
  x = 0
  repeat passes times
    repeat passes times
      x = x + 1
  result x + D6

rule busy (n: number) -> number
  result sum(k * n for k in 1..50000)

rule sum_of (dice: number) -> number
  result dice D6
"""
HALF = Fraction(1, 2)


@pytest.fixture(scope="module")
def book():
    return support.compiled(BOOK)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("risky(59)", "risky: Rolled 60."),
        ("dead_but_dangerous()", "dead_but_dangerous.unused: This divides by zero."),
        ("banded(1)", "banded.result: The result must be a whole number from 1 to 6, not 7."),
        ("last_test(3)", "divides by zero"),
        ("max(30D6 showing 6)", "nothing to take the highest of"),
        ("min((D2 - 1) times D6)", "nothing to take the lowest of"),
        ("count(3 times risky(59))", "Rolled 60."),
        ("amended(Model(), false)", "Rolled 60."),
        ("amended(Model([careful]), true)", "Rolled 60."),
    ],
)
def test_a_failure_with_any_chance_fails(book, question, message):
    with pytest.raises(RuleError) as failure:
        support.odds(book, question)
    assert message in str(failure.value)


def test_the_failure_is_worded_as_that_of_the_roll(book):
    with pytest.raises(RuleError) as rolled:
        support.roll(book, "wordless()", [6, 6, 6, 2])
    with pytest.raises(RuleError) as asked:
        support.odds(book, "wordless()")
    assert str(asked.value) == str(rolled.value)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("risky(60)", {1: 1}),
        ("sum(0 times risky(0))", {0: 1}),
        ("D6 > 6 and risky(0) == 1", {False: 1}),
        ("D6 < 7 or risky(0) == 1", {True: 1}),
        ("if D2 < 3 then D2 else risky(0)", {1: HALF, 2: HALF}),
        ("sum(risky(0) for die in 3D6 if die > 6)", {0: 1}),
        ("last_test(2)", {0: 1}),
        ("amended(Model([careful]), false)", {1: HALF, 2: HALF}),
        ("clamp(D2, D1, D1)", {1: 1}),
    ],
)
def test_a_failure_with_no_chance_does_not(book, question, expected):
    assert support.odds(book, question) == expected


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("1000000000D6", "at most 10,000 dice"),
        ("1000000000D6 keep highest 1", "at most 10,000 dice"),
        ("sum(1000000000 times D6)", "at most 100,000 items"),
        ("digits(1000000000)", "at most 100,000 passes"),
        ("squared(100)", "at most 1,000 digits"),
        ("sum(1000 times sum(1000 times sum(1000 times D6)))", "20,000,000 states"),
        ("100000 times (100000 times D1)", "20,000,000 states"),
        ("20 times D6", "20,000,000 states"),
        ("10000D100 reroll 1", "20,000,000 states"),
        ("10000D6 keep highest 5000", "20,000,000 states"),
        ("(100D6 keep highest 50) reroll 1", "20,000,000 states"),
        ("D10000 * D10000", "20,000,000 states"),
    ],
)
def test_what_is_far_too_large_is_refused_before_it_is_tried(book, question, message):
    with pytest.raises(LimitError, match=message):
        support.odds(book, question)


@pytest.mark.parametrize("question", ["digits(50)", "nested(10000)", "busy(D1000)"])
def test_what_grows_as_it_goes_is_stopped(book, question):
    with state_budget(100_000), pytest.raises(BudgetError, match=r"100,000 states.*--trials"):
        support.odds(book, question)


def test_the_budget_is_for_one_question_and_comes_back(book):
    with state_budget(1000), pytest.raises(BudgetError):
        support.odds(book, "sum_of(301)")
    assert len(support.odds(book, "sum_of(301)")) == 1506
    with pytest.raises(RuleError, match="whole number"), state_budget(0):
        pass


def test_a_chance_within_a_roll_has_the_budget_of_a_question(book):
    with state_budget(1000), pytest.raises(BudgetError):
        support.roll(book, "chance(busy(-D2) > 0)")


def test_caches_are_emptied_after_enough_work():
    odds = support.module(BOOK).odds
    odds.sum_of(3)
    assert odds._sum_of.cache_info().currsize == 1
    caches.spent += 10**8
    odds.risky(60)
    assert odds._sum_of.cache_info().currsize == 0


def test_threads_have_budgets_of_their_own():
    odds = support.module(BOOK).odds

    def ask(dice):
        if dice % 2:
            return odds.sum_of(dice).mean()
        with state_budget(10), pytest.raises(BudgetError):
            odds.sum_of(dice)
        caches.clear()
        return None

    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(ask, range(401, 441)))
    assert found == [Fraction(7 * dice, 2) if dice % 2 else None for dice in range(401, 441)]


def test_small_questions_do_not_share_one_budget():
    game = support.module("rule spread (sides: 1+) -> number\n  x = D(sides)\n  result x * x\n")
    with state_budget(2000):
        for sides in range(100, 140):
            assert game.odds.spread(sides).chance(1) == Fraction(1, sides)
        with pytest.raises(BudgetError):
            game.odds.spread(5000)
        assert game.odds.spread(99).chance(1) == Fraction(1, 99)


def test_an_input_without_a_default_is_needed_even_after_one_with():
    game = support.module(
        "rule more (by: number = 1, sides: 1+, less: number = 0) -> number\n  result D(sides) + by - less\n"
    )
    assert game.odds.more(sides=2).mean() == game.odds.more(1, 2).mean() == Fraction(5, 2)
    for given in (), (1,):
        with pytest.raises((TypeError, RuleError), match="sides"):
            game.odds.more(*given)
