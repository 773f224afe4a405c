"""No question takes time or memory that it has not paid for, on any system."""

import gc
import os
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count
from types import SimpleNamespace

import pytest

from rulewright.runtime import LimitError, RuleError, allowance, collector, limits, simulation, throws
from rulewright.runtime.allowance import BudgetError, caches, state_budget
from rulewright.runtime.limits import time_limit
from tests import support

BOOK = """
rule memory (n: 1+) -> number
  result count((min(D200, n)) D1000000)

rule slow (n: 1+) -> number
  result sum(count(D1000000 showing (x)) for x in 1..n)

rule busy (n: number) -> number
  result sum(k * n for k in 1..50000)

rule long (n: 1+) -> number
  result sum(sum(1..5000) for k in 1..n)

rule spread (dice: 1+) -> number
  result dice D100 reroll 1

rule faces (n: 1+) -> list of number
  result n times D6

rule two_dice -> number
  result D6 + D6
"""


@pytest.fixture(scope="module")
def book():
    return support.compiled(BOOK)


@pytest.fixture(scope="module")
def game():
    return support.module(BOOK)


@pytest.fixture
def racing_clock(monkeypatch):
    """Each look at the wall clock finds it one second on."""
    caches.clear()
    clock = SimpleNamespace(monotonic=count(1).__next__)
    clock.time = clock.monotonic
    for module in (allowance, limits, simulation):
        monkeypatch.setattr(module, "time", clock)


@pytest.mark.parametrize(
    "question",
    [
        "memory(200)",
        "slow(100000)",
        "count(2D1000000 showing 1) + count(3D999999)",
        "min(2D1000000)",
        "2D1000000 keep highest 1",
        "count(D1000000 reroll 1)",
        "sum(1 for die in 2D1000000 if die > 3)",
    ],
)
def test_each_side_of_a_die_is_paid_for(book, question):
    caches.clear()
    with state_budget(900_000), pytest.raises(BudgetError, match="900,000 states"):
        support.odds(book, question)


def test_a_die_of_many_sides_is_still_answered(book):
    assert support.odds(book, "count(2D200 showing below (-5)) + count(3D200 showing 1+)") == {3: 1}
    assert support.odds(book, "count(D100000 showing 1..250)") == {0: Fraction(399, 400), 1: Fraction(1, 400)}


def test_going_through_a_dies_faces_costs_about_a_state_each(book):
    caches.clear()
    with state_budget(300_000):  # for 200,000 faces
        assert support.odds(book, "any(sum(D2000 showing (x)) > 0 for x in 1..100)").keys() == {True, False}


def test_a_show_line_is_bounded_by_memory_and_not_by_a_count_of_states(monkeypatch):
    monkeypatch.setattr(allowance, "STATE_BUDGET", 20_000)
    rules = 'rule roll\n  result D500\n  show "The roll" roll()\n'
    with state_budget(20_000):
        assert support.diagnostics(rules) == []


def test_running_out_of_memory_is_a_limit(book, game, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(throws, "even_power", exhausted)
    with pytest.raises(BudgetError, match="too much memory"):
        support.odds(book, "17D19")
    with pytest.raises(LimitError, match="more memory"):
        game.simulate(exhausted)


def test_an_earlier_peak_of_memory_gives_a_question_no_more_room(book, monkeypatch):
    caches.clear()
    monkeypatch.setattr(allowance, "_SECONDS_BETWEEN_MEASURES", 0)
    monkeypatch.setattr(allowance, "peak_memory", lambda: 10**12)
    monkeypatch.setattr(allowance, "present_memory", count(0, 10**8).__next__)
    with pytest.raises(BudgetError, match="too much memory"):
        support.odds(book, "busy(D20)")


def test_a_simulation_holds_only_so_much(game, monkeypatch):
    monkeypatch.setattr(simulation, "MOST_PARTS", 5_000)
    assert game.simulate(game.faces, 2, trials=5_000, workers=1).trials == 5_000
    with pytest.raises(LimitError, match="5,000 parts"):
        game.simulate(game.faces, 100, trials=100)


@pytest.mark.parametrize(
    "question", ["spread(50)", "500D7", "90D6 keep highest 40", "busy(D20)", "30D20 + 30D12 - D2"]
)
def test_odds_end_at_the_time_limit(book, racing_clock, question):
    with time_limit(5), pytest.raises(BudgetError, match="more than 5 seconds"):
        support.odds(book, question)
    assert sum(support.odds(book, question).values()) == 1


def test_rolls_and_simulations_end_at_the_time_limit(game, racing_clock):
    with game.time_limit(3):
        assert game.odds.two_dice().mean() == 7
        with pytest.raises(LimitError, match="more than 3 seconds"):
            game.long(20)
        with pytest.raises(LimitError, match="trials take more than 3 seconds"):
            game.simulate(game.two_dice, trials=10**9)
        with ThreadPoolExecutor(1) as other:
            assert other.submit(game.long, 20).result() == 10 * 5000 * 5001


def test_a_time_limit_changes_no_estimate(game):
    with time_limit(1000):
        limited = game.simulate(game.faces, 2, trials=450, seed=3, workers=2)
    assert limited == game.simulate(game.faces, 2, trials=450, seed=3, workers=1)


@pytest.mark.parametrize("seconds", [0, -1, "2", True, float("nan"), float("inf")])
def test_a_time_limit_is_a_number_of_seconds(seconds):
    with pytest.raises(RuleError, match="number of seconds"), time_limit(seconds):
        pass


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_macos_and_windows_never_fork(game, monkeypatch, system):
    """A new process can import the standard library, but not a book that is only in memory."""
    monkeypatch.setattr(sys, "platform", system)
    if system == "win32":
        monkeypatch.delattr(os, "fork", raising=False)
    importable = simulation._Job(time.sleep, 1, 1)
    assert [importable._start_method(asked) for asked in (False, True)] == [None, "spawn"]
    monkeypatch.setattr(simulation._Job, "_shared", None)
    assert game.simulate(game.two_dice, trials=1000, workers=2).trials == 1000


def run_generated(tmp_path, script):
    rules = support.write_rules(tmp_path, BOOK)
    assert support.run("build", "--rules", rules, "--no-site", "--out", tmp_path).status == 0
    (tmp_path / "bot.py").write_text(script)
    done = subprocess.run([sys.executable, "bot.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "True\n")


def test_generated_code_shares_out_trials_on_macos(tmp_path):
    script = """
import multiprocessing, os, sys
from generated import game
from generated._runtime import simulation
if __name__ == "__main__":
    sys.platform, os.fork, children = "darwin", None, []
    count = lambda *_: children.append(len(multiprocessing.active_children()))
    shared = game.simulate(game.two_dice, trials=1000, seed=1, workers=2, progress=count)
    print(max(children) > 0 and shared == game.simulate(game.two_dice, trials=1000, seed=1, workers=1))
"""
    run_generated(tmp_path, script)


def test_generated_code_needs_no_thread_clock_and_no_resource_module(tmp_path):
    script = """
import sys, time
del time.thread_time
sys.modules["resource"] = None
from generated import game
with game.time_limit(1000):
    game.simulate(game.two_dice, trials=500)
print(game.long(2) == 5000 * 5001 and game.odds.spread(20).at_most(2000) == 1)
"""
    run_generated(tmp_path, script)


def test_a_large_question_leaves_the_garbage_collector_as_it_was(book):
    caches.clear()
    before = gc.get_threshold()
    support.odds(book, "spread(20)")
    with state_budget(900_000), pytest.raises(BudgetError):
        support.odds(book, "slow(100000)")
    assert gc.get_threshold() == before


def test_a_large_question_leaves_a_programs_frozen_objects_frozen(book, monkeypatch):
    monkeypatch.setattr(collector, "_WORTH_PROMOTING", 0)
    caches.clear()
    gc.freeze()
    try:
        support.odds(book, "spread(20)")
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()


def test_circles_that_a_large_question_promoted_are_freed_with_its_caches(book, monkeypatch):
    class Circle:
        pass

    monkeypatch.setattr(collector, "_WORTH_PROMOTING", 0)
    caches.clear()
    circle = Circle()
    circle.itself, gone = circle, weakref.ref(circle)
    support.odds(book, "spread(20)")
    del circle
    caches.spent = allowance.STATE_BUDGET
    support.odds(book, "two_dice()")
    assert gone() is None


def test_a_full_cache_is_emptied_within_a_question(monkeypatch):
    monkeypatch.setattr(allowance, "MOST_REMEMBERED", 100)
    monkeypatch.setattr(allowance, "_STATES_BETWEEN_TRIMS", 1)
    rules = "rule over (n: number) -> flag\n  result D2 > n\nrule asked -> flag\n  result over(D20000)\n"
    odds = support.module(rules).odds
    assert odds.asked().chance() == Fraction(1, 40_000)
    assert odds._over.cache_info().currsize < 2000
