"""RuleHammer and the club's pack against separate calculations."""

from fractions import Fraction
from itertools import product

import pytest

from tests.counting import FACES, chances
from tests.support import ROOT, compiled, compiler_for, odds, roll


@pytest.fixture(scope="module")
def compiler():
    return compiler_for(ROOT / "rules")


@pytest.fixture(scope="module")
def rulehammer(compiler):
    return compiled(compiler.book("rulehammer"))


def test_every_patch_stands_alone_and_says_what_it_is_for(compiler, rulehammer):
    assert len(rulehammer.book.patches) > 20
    for patch in rulehammer.book.patches:
        alone = compiler.patch(rulehammer, patch.ref)
        assert alone.alone, patch.ref
        assert alone.text.problem, patch.ref
        assert alone.text.solution, patch.ref


def test_only_the_unfinished_ideas_are_optional(rulehammer):
    optional = {patch.ref.name for patch in rulehammer.book.patches if not patch.applied}
    assert optional == {"free_formation", "weapon_reach", "planted_standard", "wounded_monsters"}


def test_charge_ranges(rulehammer):
    plain = chances(4 + large + small for large in FACES for small in (1, 2, 3))
    swift = chances(4 + max(pair) + small for pair in product(FACES, repeat=2) for small in (1, 2, 3))
    assert odds(rulehammer, "charge_range(Unit())") == plain
    assert odds(rulehammer, "charge_range(Unit(rules: [swiftstride]))") == swift


def test_fear_at_a_penalty_changes_the_odds_of_a_round(compiler):
    # One model each, striking together. Afraid, ours needs 5+ and is hit on 3+; all wound on 4+.
    def both_die(steady):
        half = Fraction(1, 2)
        return steady * (half * half) ** 2 + (1 - steady) * (Fraction(1, 3) * half) * (Fraction(2, 3) * half)

    question = "fight_round(Unit(), Unit(rules: [fear])).outcome"
    assert odds(compiler.book("eighth"), question)["both_destroyed"] == both_die(Fraction(21, 36))
    patched = compiler.book("eighth", ["rulehammer.fear_bites"])
    assert odds(patched, question)["both_destroyed"] == both_die(Fraction(15, 36))


def test_a_list_gets_each_breach_as_a_sentence(rulehammer):
    army = 'Army(2500, [Choice("Dragon", rare_units, 501), Choice("Dragon", rare_units, 100)])'
    breaches = roll(rulehammer, f"army_breaches({army})")
    assert "Dragon costs 501 pts, and one unit may cost at most 500 pts." in breaches
    assert "Dragon is taken 2 times, and the limit is 1." in breaches


@pytest.mark.parametrize(
    "pair",
    [
        ("runic.spears_set", "rulehammer.spears_brace"),
        ("runic.one_profile", "rulehammer.riders_are_hard_to_reach"),
        ("rulehammer.cannon_aim_scatters", "ninth_age.cannon_scatter"),
        ("runic.sight_by_height", "ninth_age.model_heights"),
        ("runic.miscast_by_total", "rulehammer.miscast_by_dice"),
        ("rulehammer.miscast_by_dice", "ninth_age.miscasts_by_dice"),
        ("rulehammer.lighter_unit_aligns", "ninth_age.charger_still_aligns"),
    ],
)
def test_rival_answers_to_one_question_conflict(compiler, pair):
    assert "patch-conflict" in {problem.code for problem in compiler.book("eighth", pair).diagnostics}


@pytest.mark.parametrize(
    "pair",
    [
        ("runic.limits_on_dice", "ninth_age.five_dice"),
        ("runic.limits_on_dice", "ninth_age.softer_concentration"),
        ("runic.stronger_winds", "rulehammer.shared_winds"),
        ("runic.steadier_cannon", "ninth_age.weaker_bounce"),
        ("rulehammer.cannon_spares_riders", "ninth_age.cannon_scatter"),
        ("rulehammer.fewer_duplicates", "ninth_age.rare_beyond_rare"),
    ],
)
def test_answers_to_different_questions_combine(compiler, pair):
    assert not compiler.book("eighth", pair).diagnostics
    assert not compiler.book("eighth", pair[::-1]).diagnostics
