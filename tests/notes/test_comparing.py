"""What counts as a difference where the books are set side by side."""

from rulewright.site.pages import plan_site
from tests.linking.games import house, patch
from tests.support import compiler_for

BASE = "rule bonus\n  result 1\nrule charge\n  > Roll and add.\n  result 2D6 + bonus()\n"


def compared(*changes):
    compiler = compiler_for(house(patch("tweak", *changes), BASE))
    return plan_site(compiler, compiler.survey()[0], "Site").pages["compare/base.md"].decode()


def test_a_rule_whose_steps_only_read_differently_is_no_difference():
    page = compared("rename bonus to edge")
    assert ('<h2 id="bonus">' in page, '<h2 id="charge">' in page) == (True, False)


def test_a_rule_whose_steps_differ_is_one_though_its_prose_is_the_same():
    assert '<h2 id="charge">' in compared("amend charge.result: usual + 1")
