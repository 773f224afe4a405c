import copy
import pickle
import pkgutil
from fractions import Fraction

import pytest

from rulewright import runtime
from rulewright.runtime import NEVER, Amount, Pool, RuleError, show, to_json, written


def test_never_is_above_every_number_and_stays_itself():
    assert sorted([NEVER, 10**99, Fraction(1, 2), 3]) == [Fraction(1, 2), 3, 10**99, NEVER]
    assert NEVER + 1 is 1 + NEVER is NEVER - 5 is NEVER + NEVER is NEVER
    assert pickle.loads(pickle.dumps(NEVER)) is copy.deepcopy(NEVER) is NEVER
    with pytest.raises(TypeError):
        1 - NEVER


def test_no_module_of_the_runtime_hides_one_of_its_names():
    assert not {module.name for module in pkgutil.iter_modules(runtime.__path__)} & set(runtime.__all__)


def test_amounts():
    assert Amount("d3 + 1") == Amount(1, [(1, 3)]) == pickle.loads(pickle.dumps(Amount("D3+1")))
    assert str(Amount("D6") + Amount("D6-2") + Amount("D3")) == "2D6+D3-2"
    assert (Amount("2D6+1").mean, Amount("2D6+1").maximum) == (8, 13)
    assert Amount(2) in {2} and Amount("D3") != 0


@pytest.mark.parametrize("text", ["", "D", "-D6", "D0", "D6+", "2.5", "99999D6", "D6*2", "9" * 5000])
def test_what_is_no_amount(text):
    with pytest.raises(RuleError):
        Amount(text)


def test_a_pool_is_a_number_that_knows_its_dice():
    pool = Pool([3, 5])
    assert pool == 8 and pool + 1 == 9
    assert pool == Pool([5, 3]) == pickle.loads(pickle.dumps(pool))
    assert pool != Pool([4, 4]) and pool != Pool([3, 5], sides=8)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (12, "inches", '12"'),
        (4, "target", "4+"),
        (NEVER, "target", "never"),
        (25, "points", "25 pts"),
        (1, "points", "1 pt"),
        (Fraction(7, 12), "", "7/12"),
        (Fraction(7, 12), "percent", "58.3%"),
        (Fraction(1, 16), "percent", "6.3%"),
        (Fraction(1), "percent", "100%"),
        (Fraction(0), "percent", "0%"),
        (Fraction(1, 7776), "percent", "<0.1%"),
        (Fraction(7775, 7776), "percent", ">99.9%"),
        (Fraction(-11, 2), "decimal", "-5.5"),
        (Fraction(10), "decimal", "10"),
        ((3, 4), "target", "3+, 4+"),
        (Amount("D3+1"), "", "D3+1"),
    ],
)
def test_values_print_as_in_a_rulebook(value, unit, text):
    assert show(value, unit) == text


def test_json_and_source():
    values = (NEVER, None, Fraction(7, 12), Fraction(2), Pool([1, 2]), Amount("D3+1"), True)
    assert to_json(values) == [None, None, "7/12", 2, 3, "D3+1", True]
    assert written((True, 'a "b"', NEVER)) == '[true, "a \\"b\\"", never]'


def test_odds_too_long_for_python_still_print():
    assert to_json(Fraction(1, 10**5000)) == "1/1" + "0" * 5000
