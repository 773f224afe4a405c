"""The runtime's shortcuts, each against rolling every die."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewright.runtime import D66, NEVER, Pool, exact
from rulewright.runtime.sums import power
from tests.odds.enumeration import enumerated

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def chances(found):
    assert all(weight > 0 for weight in found.weights.values())
    return {outcome: Fraction(weight, found.total) for outcome, weight in found.weights.items()}


def distributions(outcomes):
    weights = st.dictionaries(outcomes, st.integers(1, 4), min_size=1, max_size=4)
    return weights.map(lambda found: exact.Weights(found, sum(found.values())))


def by_product(one, copies, function):
    found = Counter()
    for items in product(one.weights, repeat=copies):
        chance = Fraction(1)
        for item in items:
            chance *= Fraction(one.weights[item], one.total)
        found[function(items)] += chance
    return dict(found)


@quick
@given(distributions(st.integers(-3, 4) | st.sampled_from([10, 20, 100])), st.integers(0, 5))
def test_a_power_is_a_sum_of_copies(one, copies):
    assert chances(power(one, copies)) == by_product(one, copies, sum)


def test_fair_dice_of_any_size():
    for count, sides in product(range(5), range(1, 8)):
        assert chances(exact.roll(count, sides)) == enumerated(
            lambda dice, n=count, s=sides: sum(dice.pool(n, s))
        )


@pytest.mark.parametrize("end", ["highest", "lowest"])
def test_the_best_of_a_few_dice(end):
    for count, sides, some in product(range(1, 6), (1, 2, 3, 6), range(6)):
        expected = by_product(
            exact.roll(1, sides), count, lambda dice, k=some: sum(sorted(dice, reverse=end == "highest")[:k])
        )
        assert chances(exact.roll_some(count, sides, "keep", end, some)) == expected


@pytest.mark.parametrize(("count", "sides"), [(-1, 6), (0, 6), (1, 6), (3, 4), (1, 101), (1, D66)])
@pytest.mark.parametrize(("low", "high"), [(1, 1), (2, 13), (5, 2), (-3, 200), (NEVER, NEVER), (3, NEVER)])
def test_plain_dice_rolled_again(count, sides, low, high):
    faces = [10 * tens + ones for tens, ones in product(range(1, 7), repeat=2)]
    tries = product(faces if sides is D66 else range(1, sides + 1), repeat=2)
    die = Counter(second if low <= first <= high else first for first, second in tries)
    expected = by_product(exact.Weights(die, die.total()), max(0, count), sum)
    assert chances(exact.roll_again(count, sides, exact.between(low, high))) == expected


@pytest.mark.parametrize("count", [1, 12, 13, 24, 25, 40])  # about the widths that weights are packed in
@pytest.mark.parametrize("cap", [None, 0, 2])
def test_a_total_and_a_count_of_one_pool(count, cap):
    expected = Counter({(0, 0): 1})
    for _ in range(count):
        before, expected = expected, Counter()
        for ((total, sixes), ways), face in product(before.items(), range(1, 7)):
            expected[total + face, min(sixes + (face == 6), count if cap is None else cap)] += ways
    sixes = exact.Reading("count", lambda pool: exact.showing(pool, exact.exactly(6)), cap)
    found = exact.read(exact.dice(count, 6), exact.Reading("total"), sixes)
    assert chances(found) == {values: Fraction(ways, 6**count) for values, ways in expected.items()}


@quick
@given(distributions(st.tuples(st.integers(-2, 2), st.booleans())), st.integers(0, 4))
def test_several_sums_over_one_list(one, copies):
    found = exact.tallies(exact.times(copies, lambda: one), lambda item: item[0], lambda item: int(item[1]))
    expected = by_product(
        one, copies, lambda items: (sum(n for n, _ in items), sum(flag for _, flag in items))
    )
    assert chances(found) == expected


@quick
@given(distributions(st.integers(-2, 3)), st.integers(0, 5), st.sampled_from([min, max, sum]))
def test_a_list_boiled_down(one, copies, function):
    found = exact.boiled_down(exact.times(copies, lambda: one), function)
    assert chances(found) == by_product(one, copies, lambda items: (function(items),) if items else ())


bounds = st.integers(0, 5) | st.just(NEVER)
keeps = st.tuples(
    st.sampled_from(["keep", "drop"]), st.sampled_from(["highest", "lowest"]), st.integers(-1, 4)
)
showings = st.tuples(st.just("showing"), bounds, bounds)
rerolls = st.tuples(st.just("reroll"), bounds, bounds)
STATISTICS = {
    "total": sum,
    "count": len,
    "max": lambda dice: max(dice, default=0),
    "min": lambda dice: min(dice, default=0),
}
readings = st.tuples(
    st.sampled_from(list(STATISTICS)), st.lists(keeps | showings, max_size=2), st.none() | st.integers(0, 3)
)


def changed_odds(pools, changes):
    for action, first, second in changes:
        if action in ("keep", "drop"):
            pools = exact.keep(pools, action, first, second)
        else:
            pools = getattr(exact, action)(pools, exact.between(first, second))
    return pools


def changed_dice(faces, changes, dice=None, sides=0):
    for action, first, second in changes:
        if action == "showing":
            faces = [face for face in faces if first <= face <= second]
        elif action == "reroll":
            faces = [dice.die(sides) if first <= face <= second else face for face in faces]
        else:
            ordered, count = sorted(faces, reverse=first == "highest"), max(0, second)
            faces = ordered[:count] if action == "keep" else ordered[count:]
    return faces


@settings(quick, max_examples=300)
@given(
    st.sampled_from([(0, 3), (1, 4), (2, 4), (3, 3), (4, 2), (4, 3)]),
    st.lists(keeps | showings, max_size=2),
    st.lists(rerolls, max_size=1),
    st.lists(keeps | showings, max_size=2),
    st.lists(readings, min_size=1, max_size=3),
)
def test_all_that_can_be_read_from_a_pool(size, before, reroll, after, wanted):
    (count, sides), changes = size, before + reroll + after
    pools = changed_odds(exact.dice(count, sides), changes)
    expected = enumerated(
        lambda dice: Pool(changed_dice(dice.pool(count, sides), changes, dice, sides), sides)
    )

    found = exact.read(
        pools,
        *(
            exact.Reading(name, lambda pool, part=part: changed_odds(pool, part), cap)
            for name, part, cap in wanted
        ),
    )
    values = Counter()
    for pool, chance in expected.items():
        read = [(STATISTICS[name](changed_dice(pool.dice, part)), cap) for name, part, cap in wanted]
        values[tuple(value if cap is None else min(value, cap) for value, cap in read)] += chance
    assert chances(found) == values
    assert chances(pools) == expected
