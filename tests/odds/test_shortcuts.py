"""Questions far too large to enumerate, each against a calculation of its own.

The small budget shows that the shortcut was taken: without it the question would be refused.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from pathlib import Path

import pytest

from rulewright.runtime.allowance import state_budget
from tests import support
from tests.counting import binomial

BOOK = """
record Blow
  wounds: number
  slays: flag
record Wide
  a: number
  b: number
record Model
  rules: specials = []

rule blow -> Blow
  roll = D6
  result Blow(wounds: if roll >= 4+ then 1 else 0, slays: roll == 6)

rule many_blows (attacks: number) -> Wide
  blows = attacks times blow()
  result Wide(sum(each.wounds for each in blows), count(each.slays for each in blows))

rule dead_step -> number
  unused = 500 times D100
  result D2

rule apart -> number
  a = 10D6 + 0
  b = 10D6 + 0
  c = 10D6 + 0
  d = 10D6 + 0
  e = 10D6 + 0
  result a + b + c + d + e

rule cast (dice: number) -> Wide
  thrown = dice D6
  sixes = count(thrown showing 6)
  result Wide(thrown, if sixes >= 2 then 1 else 0)

rule best_and_worst (dice: number) -> Wide
  thrown = dice D6
  best = thrown keep highest 3
  result Wide(best, min(best))

rule volley (model: Model, shots: number) -> number
  first = shots D6
  hits = first
  wounds = count(hits showing 4+) D6
  result count(wounds showing 5+)

special keen
  amend volley.hits for model: usual reroll 1

rule pool_of (dice: number) -> pool
  if_few = dice < 3
  result if if_few then 3D6 else dice D6

rule wide -> Wide
  result Wide(D100, D2)

rule one_field -> number
  first = wide()
  second = wide()
  third = wide()
  result first.b * second.b * third.b + first.b + second.b + third.b

rule allocate (wounds: number) -> number
  slain = 0
  taken = 0
  repeat for damage in (wounds times D2 + 0)
    slain = slain + (if taken + damage >= 2 then 1 else 0)
    taken = if taken + damage >= 2 then 0 else 1
  result slain

rule wander (passes: number) -> number
  place = 0
  repeat passes times
    place = clamp(place + (if D2 == 1 then -1 else 1), 0, 1)
  result place
"""


@pytest.fixture(scope="module")
def book():
    return support.module(BOOK)


@pytest.fixture(scope="module")
def ask():
    compiled = support.compiled(BOOK)
    return lambda question: dict(compiled.program.odds(compiled.question(question)))


@pytest.fixture(autouse=True)
def _small_budget():
    with state_budget(300_000):
        yield


def totals(count, sides):
    """By inclusion and exclusion."""
    return {
        total: Fraction(
            sum(
                (-1) ** over * comb(count, over) * comb(total - over * sides - 1, count - 1)
                for over in range((total - count) // sides + 1)
            ),
            sides**count,
        )
        for total in range(count, count * sides + 1)
    }


def by_sets_of_dice(count, function):
    found = Counter()
    for dice in combinations_with_replacement(range(6, 0, -1), count):
        orders = factorial(count) // prod(map(factorial, Counter(dice).values()))
        found[function(dice)] += Fraction(orders, 6**count)
    return found


def test_a_sum_of_many_dice(ask):
    assert ask("100D6") == totals(100, 6)


@pytest.mark.parametrize(
    "question",
    [
        "count(300D6 showing 5+)",
        "count(300 times D6 >= 5)",
        "count(die >= 5 for die in 300D6)",
        "count(die for die in (300 times D6 + 0) if die >= 5)",
        "sum(count([D3 == 1]) for model in 1..300)",
        "count((100 times D3 == 1) + (200 times D6 > 4))",
        "count(pool_of(300) showing below 3)",
    ],
)
def test_counting_is_a_convolution(ask, question):
    assert ask(question) == binomial(300, Fraction(1, 3))


def test_folds_of_long_lists(ask):
    none = Fraction(5, 6) ** 200
    assert ask("any(200 times D6 == 6)") == {True: 1 - none, False: none}
    assert ask("all(200 times D6 < 6)") == {True: none, False: 1 - none}
    highest = {face: Fraction(face**200 - (face - 1) ** 200, 6**200) for face in range(1, 7)}
    assert ask("max(200 times D6 + 0)") == ask("max(200D6)") == highest
    assert ask("min(200D6)") == {7 - face: chance for face, chance in highest.items()}
    assert ask("sum(100 times D6 / 4)") == {
        Fraction(total, 4): chance for total, chance in totals(100, 6).items()
    }


def test_keeping_the_highest(ask):
    assert ask("12D6 keep highest 5") == by_sets_of_dice(12, lambda dice: sum(dice[:5]))
    assert ask("12D6 drop highest 2 drop lowest 3") == by_sets_of_dice(12, lambda dice: sum(dice[2:9]))
    assert ask("1000D6 keep lowest 3")[18] == Fraction(1, 6**1000)


def test_a_pool_is_reduced_to_what_is_read(book):
    expected = by_sets_of_dice(12, lambda dice: book.Wide(sum(dice), int(dice.count(6) >= 2)))
    assert book.odds.cast(12) == expected
    assert book.odds.cast(100).chance(lambda cast: cast.b == 0) == Fraction(5**100 + 100 * 5**99, 6**100)
    assert book.odds.best_and_worst(12) == by_sets_of_dice(12, lambda dice: book.Wide(sum(dice[:3]), dice[2]))
    assert book.odds.best_and_worst(200)[book.Wide(3, 1)] == Fraction(1, 6**200)


def test_a_pool_is_handed_through_steps_and_amendments_unrolled(book):
    assert book.odds.volley(book.Model(), 60) == binomial(60, Fraction(1, 2) * Fraction(1, 3))
    assert book.odds.volley(book.Model([book.keen]), 60) == binomial(60, Fraction(7, 12) * Fraction(1, 3))


def test_several_sums_over_one_list(book):
    expected = {
        book.Wide(wounds, slain): chance * share
        for wounds, chance in binomial(30, Fraction(1, 2)).items()
        for slain, share in binomial(wounds, Fraction(1, 3)).items()
    }
    assert book.odds.many_blows(30) == expected


def test_steps_that_are_dead_or_apart_make_no_states(book):
    assert book.odds.dead_step() == {1: Fraction(1, 2), 2: Fraction(1, 2)}
    assert book.odds.apart() == totals(50, 6)
    assert book.odds.one_field() == {
        4: Fraction(1, 8),
        6: Fraction(3, 8),
        9: Fraction(3, 8),
        14: Fraction(1, 8),
    }


def test_a_loop_over_rolls_takes_them_one_at_a_time(book):
    # To slay 39 with 40 wounds, one pair is spent on a model, or the last wound falls short.
    assert book.odds.allocate(40)[39] == 39 * Fraction(1, 2) ** 39 + Fraction(1, 2) ** 40
    assert book.odds.allocate(40)[40] == Fraction(1, 2) ** 40


def test_a_long_loop_over_few_states(book):
    assert book.odds.wander(2000) == {0: Fraction(1, 2), 1: Fraction(1, 2)}


def test_slight_rules_that_fan_out_level_upon_level_share_their_work():
    levels = "".join(
        f"rule level_{n} (a: number, b: number, c: number) -> number\n"
        f"  result level_{n + 1}(a, b, c) + level_{n + 1}(b, a, c)\n"
        for n in range(40)
    )
    last = "rule level_40 (a: number, b: number, c: number) -> number\n  result a + c\n"
    game = support.module(f"{levels}{last}rule asked -> number\n  result level_0(1, 2, D2)\n")
    assert game.odds.asked() == {2**39 * 5: Fraction(1, 2), 2**39 * 7: Fraction(1, 2)}


@pytest.mark.parametrize(
    "workload", ["w1a", "w1b", "w2:6", "w3:10", "w4:5", "w5:2", "w6", "w7:30", "w8", "w9"]
)
def test_the_benchmarks_agree_with_icepool(workloads, workload):
    from tests.benchmarks import child, with_icepool

    name, *given = workload.split(":")
    with state_budget(10**7):
        found = getattr(workloads.odds, name)(*map(int, given))
    die = getattr(with_icepool, name)(*map(int, given))
    expected = {outcome: Fraction(weight, die.denominator()) for outcome, weight in die.items() if weight}
    assert found.map(child.plain) == expected


@pytest.fixture(scope="module")
def workloads():
    return support.module(Path(support.ROOT, "tests", "benchmarks", "workloads.rule"))
