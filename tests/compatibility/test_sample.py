"""The sample project is as the first release stored it. Never edit it: to cover more, add another.

Expected results are read off its rules, or worked out here by going through every throw of the dice.
"""

import hashlib
import json
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest

import rulewright
from tests.compatibility.facts import SAMPLE, copy_of_sample
from tests.support import run

RULES = SAMPLE / "rules"
D3, D6 = range(1, 4), range(1, 7)
BOOKS = ["harbour", "storms@1.0", "storms"]


def over(dice, outcome):
    counts = Counter(outcome(*throw) for throw in product(*dice))
    return {value: Fraction(count, counts.total()) for value, count in counts.items()}


def ask(command, book, question, *more):
    reply = run(command, question, "--rules", RULES, "--book", book, "--json", *more)
    assert reply.status == 0, reply.out
    return reply.json


def odds(book, question, *more):
    return {
        each["value"]: Fraction(each["chance"]) for each in ask("odds", book, question, *more)["outcomes"]
    }


def test_the_files_are_untouched():
    files = sorted((path.relative_to(RULES).as_posix(), path) for path in RULES.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(name.encode() + path.read_bytes() for name, path in files))
    assert digest.hexdigest()[:16] == "ac99754973487db7"


@pytest.mark.parametrize("book", BOOKS)
def test_it_checks(book):
    assert run("check", "--rules", RULES, "--book", book).status == 0


def gun(name, reach, damage, cost, *rules):
    return {"name": name, "range": reach, "damage": damage, "cost": cost, "rules": list(rules)}


CARRONADE = gun("Carronade", 8, "D3+1", 20, "piercing(2)")
ROYALE = gun("Pièce Royale", 36, "D6", None, "piercing(1)")
MORTAR = gun("Mortar", 30, "2D3", 40)
GUNS = {
    "harbour": [gun("Long Nine", 24, "1", 15), CARRONADE, gun("Swivel", 4, "1", 2), ROYALE],
    "storms@1.0": [gun("Long Nine", 24, "1", 12), CARRONADE, ROYALE, MORTAR],
    "storms": [gun("Long Nine", 24, "1", 10), CARRONADE, ROYALE, MORTAR],
}


@pytest.mark.parametrize("book", BOOKS)
def test_the_csv_file_is_read_whole(book):
    assert ask("roll", book, "[gun for gun in guns]")["result"] == GUNS[book]


@pytest.mark.parametrize("book", BOOKS)
def test_the_workbook_is_read_whole(book):
    fields = "name", "hull", "crew", "armour", "is_swift"
    ships = [
        (*(ship[field] for field in fields), [gun["name"] for gun in ship["guns"]], ship["rules"])
        for ship in ask("roll", book, "[ship for ship in ships]")["result"]
    ]
    hull = "copper_bottom" if book == "harbour" else "clean_hull"
    assert ships == [
        ("Petrel", "sloop", 2, None, True, ["Long Nine"], [hull]),
        ("Resolute", "brig", 5, 5, False, ["Long Nine", "Carronade"], ["veteran"]),
        ("King's Ransom", "galleon", 8, 3, False, ["Pièce Royale"], []),
    ]
    cells = ask("roll", book, "[sailing[hull, sea] for hull in Hull for sea in Sea]")["result"]
    assert cells == [8, 7, 3, 6, 6, 4, 4, 5, 5]


@pytest.mark.parametrize(
    ("question", "dice", "results"),
    [
        ("fleet_cost([ships.resolute, ships.kings_ransom])", "", [55, 52, 50]),
        ("prize(9)", "", [3, 3, 4]),
        ("prize_share", "", ["1/4"] * 3),
        ("[to_hit[2, calm], to_hit[2, rough], to_hit[3, choppy]]", "", [[5, None, 4], *[[6, None, 4]] * 2]),
        ("[grapple[1, 9], grapple[3, 4], grapple[9, 1]]", "", [[6, 5, 2]] * 3),
        ("mishap[12].effects", "4", [[{"effect": "lose_crew", "hands": 4}, {"effect": "sink"}]] * 3),
        ("damage(2, guns.carronade)", "3,1", [6] * 3),
        ("boarding(2, 3)", "1,5,6,2,3", [1] * 3),
    ],
)
def test_results(question, dice, results):
    given = ["--dice", dice] if dice else []
    assert [ask("roll", book, question, *given)["result"] for book in BOOKS] == results


def test_a_special_rule_wraps_a_patch_and_a_cap_wraps_both():
    def best_two(*faces):
        return sum(faces) - min(faces)

    assert odds("harbour", "chase(ships.petrel)") == over([D6] * 3, lambda *faces: 8 + best_two(*faces))
    for book in BOOKS[1:]:
        assert odds(book, "chase(Ship(), rough)") == over([D6, D6, D3], lambda *f: min(18, 4 + sum(f)))
        assert odds(book, "chase(ships.petrel)") == over([D6] * 3, lambda *f: min(18, 8 + best_two(*f)))


def test_special_rules_are_carried_granted_and_stacked():
    # Resolute hits on 3+, twice over at short range. Piercing 2 and 1 make a save of 3+ into 6+.
    short = over([D6] * 3, lambda first, second, save: max(first, second) >= 3 and save < 6)
    long = over([D6] * 2, lambda hit, save: hit >= 4 and save < 6)
    question = "shot(ships.resolute, ships.kings_ransom, {})"
    for book in BOOKS:
        assert [odds(book, question.format(gap)) for gap in (12, 13)] == [short, long]
    assert odds("storms", question.format(12), "--with", "storms.fog") == long


def test_a_patch_adds_a_field_and_a_step():
    assert odds("storms", "shot(Ship(is_leaking: true), Ship())") == over([D6], lambda die: die - 1 >= 3)


@pytest.mark.parametrize("book", BOOKS)
def test_a_loop(book):
    # Two rounds of two dice are four dice, each of which is rolled again on a 1.
    kill = over([D6] * 2, lambda first, second: (second if first == 1 else first) >= 5)[True]
    expected = Counter()
    for kills in range(5):
        expected[max(0, 3 - kills)] += comb(4, kills) * kill**kills * (1 - kill) ** (4 - kills)
    assert odds(book, "boarding(2, 3)") == expected


def test_the_notes_of_the_release():
    changes = run("diff", "storms@1.0", "storms", "--rules", RULES, "--json").json["changes"]
    assert {each["name"]: (each["change"], each["patches"]) for each in changes} == dict.fromkeys(
        ["Ship", "guns", "prize", "shot"], ("changed", ["thin_crews"])
    )


def test_a_seed_gives_the_rolls_that_it_always_did():
    """A seed has no right answer, so these alone were recorded from the first release."""
    game, dice = rulewright.load(RULES, book="harbour"), rulewright.Dice(seed=7)
    assert [game.chase(game.ships.petrel, rng=dice) for _ in range(8)] == [14, 19, 17, 14, 15, 17, 18, 13]
    assert ask("roll", "harbour", "[D3, D6, D20, D100, D1000, 100D6]", "--seed", 7)["result"] == [
        3,
        6,
        8,
        65,
        349,
        356,
    ]


PROGRAM = """
import json, sys
sys.path.insert(0, ".")
from copied import storms
ship = storms.Ship(hull=storms.Hull.sloop, rules=[storms.copper_bottom])
print(json.dumps([
    storms.chase(ship, rng=storms.Rolls([1, 2, 5])),
    storms.explain.chase(ship, rng=storms.Rolls([1, 2, 5])).specials,
    str(storms.odds.shot(ship, ship)[True]),
    str(storms.mishap(7, rng=storms.Rolls([1])).effects[0]),
]))
"""


def test_it_builds_over_its_old_output_and_the_resolvers_need_nothing_installed():
    with copy_of_sample() as folder:
        (folder / "generated").mkdir()
        (folder / "generated/old.py").write_text("")
        listing = {"about": "", "books": ["harbour", "storms"], "files": ["old.py"]}
        (folder / "generated/.rulewright-output.json").write_text(json.dumps(listing))
        assert run("build", "--no-site").status == 0
        (folder / "generated").rename("copied")
        done = subprocess.run([sys.executable, "-I", "-S", "-c", PROGRAM], capture_output=True, text=True)
    assert done.stderr == ""
    assert json.loads(done.stdout) == [15, ["clean_hull"], "2/3", "Lose 1 hand."]
