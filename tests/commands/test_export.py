import csv
import io

import pytest

from tests.support import compiled, odds, run, write_rules


@pytest.fixture
def exported(project):
    reply = run("export", "--book", "house", "--json").json
    assert reply["format"] == 1
    return {each["name"]: each for each in reply["declarations"]}


def test_every_declaration_and_patch_has_the_promised_keys(exported):
    assert {name: (each["kind"], each["executable"]) for name, each in exported.items()} == {
        "Troop": ("kind", True),
        "march_block": ("value", True),
        "charge": ("rule", True),
        "reform": ("rule", False),
        "short": ("patch", True),
        "plain": ("patch", False),
        "wide": ("patch", True),
    }
    for each in exported.values():
        assert {"name", "kind", "title", "text", "url", "executable", "examples", "patches"} <= set(each)


def test_text_and_examples_are_as_the_patches_leave_them(exported):
    assert (exported["charge"]["text"], exported["charge"]["patches"]) == ("Add D6 + D3.", ["house.short"])
    assert exported["charge"]["examples"] == []  # a D3 cannot roll the example's 5
    assert [each["result"] for each in exported["short"]["examples"]] == ["11/2"]
    assert (exported["march_block"]["value"], exported["wide"]["applied"]) == (8, False)


SHAPES = """
    kind Troop: infantry, cavalry
    effect lose (dice: number)
    special fear
    special ward (needed: target)
    record Mount
      name: text
      pace: inches = 8
    catalogue mounts of Mount
      | name  |
      | Horse |
    record Item
      name: text
      note: text = ""
      cost: points or none = none
      save: target = never
      bonus: number = 0
      share: fraction = 1
      hits: amount = 1
      troop: Troop = infantry
      magic: flag = false
      rules: specials = [fear]
      mount: Mount or none = none
    record Mishap
      name: text
      hits: number = 0
    """
HEADS = {
    "items": "catalogue items of Item",
    "wound": "table wound [s: 1..3, t: 1..3] -> target",
    "duel": "table duel [skill: 1+, troop: Troop] -> number",
    "miscast": "table miscast [total: 2+] -> effects",
    "misfire": "table misfire [roll: 1..6] -> Mishap",
    "sight": "table sight [dark: flag] -> text",
    "blast": "table blast [size: 1..2] -> number",
}
BODIES = {
    "items": """
      | name | note | cost | save | bonus | share | hits | troop | magic | rules | mount |
      | Hunter's Lance | =1+1 | 15 | 4+ | -1 | 1/3 | D3+1 | cavalry | yes | fear, ward(3+) | mounts.horse |
      | Épée; "Fine" | @home, 2-4 | ? | - | | 25% | | | | - | |
      | +1 Sword | '-quoted | | | | | | | | | |
    """,
    "wound": "\n      = 4 + t - s\n",
    "duel": """
      |     | infantry | cavalry |
      | 1-3 | 1        | skill   |
      | 4+  | D3       | 4       |
    """,
    "miscast": """
      | total | result           |
      | 2-4   | lose(D3), lose(1) |
      | 5+    | -                |
    """,
    "misfire": """
      | roll | name  | hits |
      | 1, 6 | Boom! | D6   |
      | 2-5  | -Fizz |      |
    """,
    "sight": "\n      | dark | result |\n      | yes  | Poor   |\n      | no   | Good   |\n",
    "blast": "\n      = size D6\n",
}
PATCH = """
    patch changes
      amend items.hunters_lance.cost: usual + 5
      amend wound[1, 3]: never
      amend duel[2, infantry]: 9
      amend duel[5, infantry]: usual + 1
      amend miscast[3]: usual + [lose(2)]
      amend misfire[1].name: "Bang"
    """
QUESTIONS = [
    "[item for item in items]",
    "[wound[s, t] for s in 1..3 for t in 1..3]",
    "[duel[skill, troop] for skill in 1..6 for troop in Troop]",
    "[miscast[total] for total in 2..6]",
    "[misfire[roll] for roll in 1..6]",
    "[sight[true], sight[false]]",
    "[blast[1], blast[2]]",
]


@pytest.fixture
def sheets(tmp_path):
    tables = "".join(f"\n    {HEADS[name]}{body}" for name, body in BODIES.items())
    rules = write_rules(tmp_path / "first", SHAPES + tables + PATCH)
    done = run("export", "--rules", rules, "--csv", tmp_path / "second")
    assert (done.status, done.err) == (0, "")
    return rules, tmp_path / "second"


def test_sheets_read_back_the_same(sheets):
    rules, folder = sheets
    heads = "".join(f'\n    {head} from "{name}.csv"' for name, head in HEADS.items())
    first, second = compiled(rules), compiled(write_rules(folder, SHAPES + heads))
    for question in QUESTIONS:
        assert odds(second, question) == odds(first, question), question


def test_no_cell_is_a_formula_or_a_date_to_a_spreadsheet(sheets):
    texts = [path.read_text(encoding="utf-8-sig") for path in sheets[1].iterdir()]
    cells = {cell for text in texts for row in csv.reader(io.StringIO(text)) for cell in row}
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-1"}
    assert {"'=1+1", "2..5", "(1/3)", "0.25"} <= cells


def test_the_books_own_sheets_are_never_written_over(tmp_path):
    files = {
        "a.rule": 'record Item\n  cost: points\ncatalogue items of Item from "items.csv"',
        "items.csv": "Name;Cost\nA;1",
    }
    done = run("export", "--rules", write_rules(tmp_path, files), "--csv", tmp_path)
    assert (done.status, (tmp_path / "items.csv").read_text()) == (1, files["items.csv"])


def test_a_formula_with_no_end_is_passed_over_with_a_word(tmp_path):
    done = run(
        "export", "--rules", write_rules(tmp_path, "table far [n: 1+]\n  = n\n"), "--csv", tmp_path / "out"
    )
    assert (done.status, "Passed over `far`" in done.out) == (0, True)
