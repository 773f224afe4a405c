"""What lowering decides, read from the JSON that another engine is given."""

import json
import random
from fractions import Fraction

import pytest

from rulewright.checking import check_text
from rulewright.lowering.as_json import FIELDS, as_json, book_as_json
from rulewright.lowering.book import Lowered
from rulewright.runtime import NEVER
from tests import support
from tests.random_books import random_book

RULES = """
    record Model
      rules: specials = []
    table push [size: 1..6] -> inches
      | size | result |
      | 1-3  | 1      |
      | 4-6  | 2      |
    rule proved -> inches
      result push[D6]
    rule doubtful -> inches
      result push[D6 + 1]
    rule charge (model: Model) -> number
      distance "Charge roll" = 2D6
      distance_again = 1
      result distance
    special swift
      amend charge.distance for model: 3D6
    special eager
      amend charge.distance_again for model: usual + 1
"""


@pytest.fixture(scope="module")
def lowered():
    return Lowered(support.checked(RULES).book)


def named(node):
    kind, *fields = node
    return dict(zip(FIELDS[kind], fields, strict=True)) | {"kind": kind}


def test_a_band_is_checked_only_where_it_can_be_missed(lowered):
    def key(rule):
        (argument,) = named(as_json(lowered.function(rule).result))["arguments"]
        return named(named(argument)["value"])

    assert key("proved")["operation"] == "total"
    check = key("doubtful")
    assert (check["kind"], check["declared"]) == ("Check", ["whole", "number", 1, 6])
    assert (check["what"], check["where"]) == ("`size` of `push`", "doubtful.result")


def test_a_table_is_tests_in_turn(lowered):
    test = ["Apply", "<=", [["Local", "size"], ["Constant", 3]], "", False, False, None]
    assert as_json(lowered.function("push").result) == [
        "Cases",
        [["Branch", test, ["Constant", 1]]],
        ["Constant", 2],
    ]


def test_an_amendment_says_whose_it_is_and_what_runs_first(lowered):
    replaced, added = (named(as_json(step.value)) for step in lowered.function("charge").body)
    assert named(replaced["holder"])["special"] == "swift"
    assert (replaced["usual_first"], added["usual_first"]) == (False, True)
    assert added["usual"] == ["Constant", 1]


def test_numbers_that_a_double_cannot_hold_are_written_as_text():
    numbers = (2**53 - 1, 2**53 + 1, Fraction(1, 3), NEVER)
    written = [2**53 - 1, {"whole": "9007199254740993"}, {"fraction": ["1", "3"]}, {"never": True}]
    assert as_json(numbers) == written


def test_the_script_has_words_for_each_line(lowered):
    script = lowered.script("charge")
    assert script[""].link == "book/go.html#charge"
    assert script["distance"].title == "Charge roll" and "2D6" in script["distance"].words
    assert "3D6" in script["@swift"].words and "Eager" in script["@eager"].words


def lines_named_in(data):
    if isinstance(data, list):
        if data[:1] in (["Note"], ["Set"]):
            yield named(data)["line"]
        for part in data:
            yield from lines_named_in(part)


@pytest.mark.parametrize("seed", range(8))
def test_a_random_book_is_plain_json_with_a_whole_script(seed):
    book = check_text(random_book(random.Random(seed), patches=True).text).book
    data = json.loads(book_as_json(Lowered(book)))
    assert json.loads(json.dumps(data)) == data
    for function in (each for each in data["definitions"] if each[0] == "Function"):
        assert set(lines_named_in(function)) <= data["scripts"][named(function)["name"]].keys()
