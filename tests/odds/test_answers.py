"""`Odds` and `simulate`, as a programmer meets them."""

import pickle
import random
from fractions import Fraction

import pytest

from rulewright.runtime import NEVER, Dice, RuleError
from tests import support

BOOK = """
kind Fate: slain, fled, alive
record Report
  fate: Fate
  thrown: pool
rule total (dice: 0+ = 2) -> pool
  result dice D6
rule fate -> Fate
  roll = D6
  result if roll == 1 then slain else if roll < 4 then fled else alive
rule report -> Report
  result Report(fate(), 2D2)
rule save -> target
  result if D2 == 1 then never else 4+
rule fixed (n: number) -> number
  result n + 1
rule sometimes -> number
  require D100 > 1 else "Unlucky."
  result 1
"""


@pytest.fixture(scope="module")
def book():
    return support.module(BOOK)


def test_it_is_a_mapping_in_order(book):
    odds = book.odds.total()
    assert list(odds.items()) == [(total, Fraction(6 - abs(total - 7), 36)) for total in range(2, 13)]
    assert 13 not in odds and odds.get(13) is None and len(odds) == 11
    with pytest.raises(KeyError):
        odds[13]
    assert {outcome: Fraction(weight, odds.denominator) for outcome, weight in odds.weights.items()} == odds
    assert list(book.odds.fate()) == [book.Fate.slain, book.Fate.fled, book.Fate.alive]
    assert list(book.odds.save()) == [4, NEVER]
    assert book.odds.fixed(2) == {3: 1}
    assert pickle.loads(pickle.dumps(odds)) == odds


def test_its_figures(book):
    odds = book.odds.total()
    assert (odds.mean(), odds.variance(), odds.median(), odds.mode()) == (7, Fraction(35, 6), 7, 7)
    assert odds.stdev() == pytest.approx(2.4152, abs=1e-4)
    assert (odds.at_least(10), odds.at_most(3)) == (Fraction(1, 6), Fraction(1, 12))
    assert (odds.chance(7), odds.chance(13), odds.chance(lambda total: total % 2)) == (Fraction(1, 6), 0, 0.5)
    assert [odds.quantile(share) for share in (0, Fraction(1, 12), 0.9, 1)] == [2, 3, 10, 12]
    assert odds.map(lambda total: total >= 7).chance() == Fraction(7, 12)
    assert odds.given(lambda total: total > 10) == {11: Fraction(2, 3), 12: Fraction(1, 3)}
    assert book.odds.save().at_least(7) == Fraction(1, 2)


def test_how_it_prints(book):
    assert str(book.odds.fate()) == "Slain   16.7%\n Fled   33.3%\nAlive     50%"
    assert repr(book.odds.save()) == "<Odds {4: 1/2, NEVER: 1/2}>"


def test_pools_come_out_as_totals(book):
    assert {type(outcome) for outcome in book.odds.total()} == {int}
    assert len(book.odds.report()) == 9
    assert book.odds.report().map(lambda report: report.thrown) == {2: 0.25, 3: 0.5, 4: 0.25}


def test_weights_may_be_too_long_for_str_and_float(book):
    odds = book.odds.total(6000)
    assert odds.denominator > 10**4300
    assert odds.mean() == 21000 and odds[6000] == Fraction(1, 6**6000)
    assert repr(odds) == "<Odds of 30,001 outcomes>"
    assert odds.stdev() == pytest.approx((6000 * 35 / 12) ** 0.5)
    assert 20000 < odds.sample(rng=Dice(1)) < 22000
    assert str(odds.map(lambda total: total > 6000)) == " no   <0.1%\nyes  >99.9%"


def test_samples_repeat_and_follow_the_odds(book):
    odds = book.odds.fate()
    drawn = odds.sample(6000, rng=Dice(3))
    assert drawn == odds.sample(6000, rng=Dice(3)) != odds.sample(6000, rng=Dice(4))
    assert [round(drawn.count(fate) / 1000) for fate in odds] == [1, 2, 3]
    assert odds.sample(rng=random.Random(1)) in odds and odds.sample(0) == []


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda book: book.odds.total(-1), "total: `dice` must be a whole number, 0 or more"),
        (lambda book: book.odds.fate().mean(), "mean: This needs outcomes that are numbers"),
        (lambda book: book.odds.save().mean(), "one is never"),
        (lambda book: book.odds.total().given(lambda total: total > 12), "No outcome passes"),
        (lambda book: book.odds.total().quantile(2), "from 0 to 1"),
        (lambda book: book.odds.total().sample(-1), "0 or more"),
        (lambda book: book.simulate(book.total, trials=0), "`trials` must be"),
        (lambda book: book.simulate(book.total, trials=10**10), "at most 1,000,000,000 trials"),
        (lambda book: book.simulate(book.total, rng=Dice()), "Give a `seed`"),
        (lambda book: book.simulate(book.total()), "Give the rule itself"),
        (lambda book: book.simulate(book.total, trials=5).interval(7, confidence=95), "between 0 and 1"),
    ],
)
def test_misuse_is_explained(book, misuse, message):
    with pytest.raises(RuleError) as failure:
        misuse(book)
    assert message in str(failure.value)


def test_a_simulation_brackets_the_truth(book):
    estimate = book.simulate(book.total, dice=3, trials=20_000, seed=1)
    assert estimate.trials == 20_000 and sum(estimate.values()) == 1
    low, high = estimate.interval(lambda total: total >= 11)
    assert low < 0.5 < high and high - low == pytest.approx(2 * 1.96 * (0.25 / 20_000) ** 0.5, rel=0.01)
    low, high = estimate.mean_interval()
    assert low < 10.5 < high and high - low == pytest.approx(2 * 1.96 * (8.75 / 20_000) ** 0.5, rel=0.02)
    assert estimate.interval(19) == (0, pytest.approx(1.96**2 / (20_000 + 1.96**2), rel=0.001))
    assert estimate.map(lambda total: total > 2).interval()[1] == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_seed_repeats_whatever_the_cores(book):
    alone = book.simulate(book.report, trials=1234, seed=7, workers=1)
    seen = []
    shared = book.simulate(
        book.report, trials=1234, seed=7, workers=3, progress=lambda *now: seen.append(now)
    )
    assert shared == alone != book.simulate(book.report, trials=1234, seed=8)
    assert seen == sorted(seen) and seen[-1] == (1234, 1234) and len(seen) > 2
    unseeded = book.simulate(book.total, trials=300)
    assert book.simulate(book.total, trials=300, seed=unseeded.seed) == unseeded


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_failure_in_a_worker_is_raised(book):
    calls = []

    def fails_later(*, rng):
        calls.append(None)
        return book.sometimes(rng=rng) if len(calls) > 200 else 1

    with pytest.raises(RuleError, match="sometimes: Unlucky"):
        book.simulate(fails_later, trials=5000, seed=1, workers=2)
