"""What each sort of `show` line becomes, alone and with a "before"."""

import re
from fractions import Fraction

import pytest

from rulewright.site.odds import exactly, odds_of
from rulewright.site.pages import plan_site
from tests.support import compiled, compiler_for

GAME = """
kind Side: front, flank

record Pair
  low: number
  high: number

value bonus = 0
"""
QUESTIONS = [
    "chance(D6 + bonus >= 4)",
    "3 + bonus",
    "D6 + bonus >= 4",
    "D6 - 10 + bonus",
    "(D6 + bonus) / 2",
    "100 * D6 + bonus",
    "60D6 + bonus",
    "D1 + bonus",
    "if D6 + bonus > 3 then 4+ else never",
    "if D6 + bonus > 3 then front else flank",
    "Pair(low: 2D6, high: 2D6 + bonus)",
    "n + bonus for n in -2..2",
    "n * bonus for n in 1..12",
    "n + bonus for n in 1..200",
    "n + bonus > 1 for n in 1..3",
    '"{n + bonus} men" for n in 1..3',
    "n + bonus for n in 1..(3 + bonus)",
    "n + m + bonus for n in 1..3, m in 1..n",
    "n + m + k + bonus for n in 1..2, m in 1..n, k in m..2",
    "n + bonus for n in [m for m in 1..5 if m + bonus != 3]",
    "n D6 + m + bonus for n in 0..2, m in n..2, side in Side",
    "n D6 + bonus for n in 1..(2 + bonus)",
    "n + bonus for n in 1..bonus",
    "n + bonus for n in 1..(1 - bonus)",
]


def figure(question):
    book = compiled(f"{GAME}\nrule sample\n  > Text.\n  show {question}\n")
    return odds_of(book.figures.show(book.book.declarations["sample"].about.shows[0]), book.english)


def test_every_sort_of_question_is_drawn_and_compared():
    shows = "".join(f"  show {question}\n" for question in QUESTIONS)
    compiler = compiler_for(
        {
            "base/a.rule": f"{GAME}\nrule sample\n  > Text.\n{shows}",
            "plus/a.rule": "book plus\n  extends base\npatch up\n  amend bonus: 1\n",
        }
    )
    books, diagnostics = compiler.survey()
    assert diagnostics == []
    pages = plan_site(compiler, books, "Game").pages
    assert pages["base/a.md"].count(b"<figure>") == shows.count("\n") - 3  # two are one figure; one is empty

    base, plus = books
    for show, moved in zip(*(it.book.declarations["sample"].about.shows for it in books), strict=True):
        before, after = base.figures.show(show), plus.figures.show(moved)
        if after.points:
            drawn = odds_of(after, plus.english, before)
            assert drawn.figure or all(it.chart or it.bars or it.grid for it in drawn.panels), show.span.text


def test_columns_are_as_tall_as_their_chances():
    panel = figure("2D6").panels[0]
    heights = [int(it) for it in re.findall(r'<rect [^>]* height="(\d+)"', panel.chart)]
    ways = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]
    assert heights == pytest.approx([max(heights) * it / 6 for it in ways], abs=1)
    assert panel.exact.rows[5].said == ("7", "16.7%", "1/6", "58.3%")


def test_a_wide_spread_is_drawn_in_few_columns_and_says_what_its_table_leaves_out():
    panel = figure("200D6").panels[0]
    assert 20 <= panel.chart.count("<rect") <= 36
    assert panel.mean == "700"
    assert len(panel.exact.rows) + panel.left_out == 1001


def test_a_fraction_too_long_to_read_is_marked_as_rounded():
    assert exactly(Fraction(7, 12)) == "7/12"
    assert exactly(Fraction(10**5000 + 1, 3 * 10**5000)) == "≈ 0.333333333333"


def test_a_wide_grid_of_chances_gives_whole_percents_and_keeps_the_exact_ones():
    grid = figure("chance(2D6 + m >= gap) for m in 3..10, gap in 8..22").panels[0].grid
    cell = grid.rows[1].cells[4]  # 8 or more on 2D6
    assert (cell.brief, cell.text, cell.exact) == ("42", "41.7%", "5/12")


def test_a_grid_that_no_phone_could_hold_is_turned_on_its_side():
    grid = figure("100 * n + m for n in 1..3, m in 1..30").panels[0].grid
    assert (grid.columns, grid.rows[29].said) == (("1", "2", "3"), ("30", "130", "230", "330"))


def test_a_chart_speaks_in_its_authors_units():
    wounds = figure('2D6 as "wound", "wounds"').panels[0]
    assert (wounds.mean + wounds.unit, wounds.exact.down) == ("7 wounds", "Wounds")
    test = figure('D6 >= 3 as "it holds", "it flees"').panels[0]
    assert {bar.label: bar.now_text for bar in test.bars} == {"it holds": "66.7%", "it flees": "33.3%"}


def test_a_bar_for_a_count_is_labelled_as_one():
    book = compiled("rule risk (dice: number) -> number\n  result dice\n  show risk(dice) for dice in 1..3\n")
    shown = book.figures.show(book.book.declarations["risk"].about.shows[0])
    assert [bar.label for bar in odds_of(shown, book.english).panels[0].bars] == ["1 die", "2 dice", "3 dice"]
