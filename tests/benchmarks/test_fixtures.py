"""What the benchmarks compare must be the same work. Nothing here is timed."""

from fractions import Fraction
from random import seed
from statistics import mean

import pytest

from tests import support
from tests.benchmarks import by_hand, with_dyce, with_icepool
from tests.benchmarks.large_books import write_rules


def chances(weights):
    total = sum(weight for _, weight in weights.items())
    return {outcome: Fraction(weight, total) for outcome, weight in weights.items() if weight}


@pytest.mark.parametrize("workload", ["w1a", "w1b", "w2:4", "w3:3", "w4:5", "w5:1", "w6", "w7:5", "w8"])
def test_the_peers_agree(workload):
    name, *given = workload.split(":")
    found = [chances(getattr(peer, name)(*map(int, given))) for peer in (with_icepool, with_dyce)]
    assert found[0] == found[1]


def test_the_hand_written_rolls_follow_the_same_rules():
    seed(1)
    assert mean(by_hand.w1a() for _ in range(5000)) == pytest.approx(with_icepool.w1a().mean(), rel=0.01)
    assert mean(by_hand.w3(40) for _ in range(1000)) == pytest.approx(with_icepool.w3(40).mean(), rel=0.03)
    assert {by_hand.w2(2) for _ in range(1000)} == set(with_icepool.w2(2))


def test_the_large_books_are_sound(tmp_path):
    assert support.diagnostics(write_rules(tmp_path, rules=12, patches=6)) == []
