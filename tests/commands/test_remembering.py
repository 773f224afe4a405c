"""A build that recalls earlier work gives just what one that remembers nothing does."""

import json
import random
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rulewright.diagnostics import limits
from rulewright.figures import running, working
from rulewright.notes import archive
from rulewright.python import package
from rulewright.runtime import LimitError
from rulewright.site import volumes
from rulewright.storage import database
from rulewright.storage.memory import Memory
from tests.random_books import random_book
from tests.site import test_likely
from tests.support import ROOT, run, write_rules

MOVEMENT, ARMIES, FIGHTING = (f"rules/marches/{it}.rule" for it in ("10-movement", "00-book", "20-fighting"))
HOUSE = "rules/house/house.rule"
MORE = {
    "rules/marches/30-more.rule": """
        chapter "More"
        record Price
          name: text
          cost: points
        catalogue prices of Price from "prices.csv"
        value cheap = [prices.pike]
        rule outfit (troop: Troop) -> Model
          > ![A plan](plan.png) A pike costs {prices.pike.cost}, and a half is {1/2}.
          bonus = 1
          result Model(movement: 4 + bonus, rules: [quick_to_fire])
          example outfit(infantry) is Model(movement: 5, rules: [quick_to_fire])
          show it.cost for it in cheap
          show mean(charge_range(outfit(troop))) for troop in [infantry, cavalry]
        """,
    "rules/marches/prices.csv": "name,cost\nPike,3\n",
}
# A file, and what to replace in it. With None it is written whole.
EDITS = [
    (HOUSE, "Slow troops", "Sluggish troops"),
    (MOVEMENT, "distance = 2D6", "distance = 2D6 + 0"),
    (ARMIES, "movement: inches = 4", 'movement "Pace": inches = 4'),
    (FIGHTING, "special swiftstride", 'special swiftstride "Fleet of Foot"'),
    ("rules/marches/prices.csv", "Pike,3", "Pike,4"),
    ("rules/marches/30-more.rule", "{1/2}", "{50%}"),
    (
        "rules/marches/40-last.rule",
        None,
        "value bonus = 2\nrule asks (m: Model)\n  result m has quick_to_fire\n",
    ),
    ("docs/plan.png", None, "a picture"),
    ("templates/body.html", None, "<p>{{ entry.title }}</p>"),
    ("mkdocs.yml", "site_name: ", "copyright: Ours\nsite_name: "),
    (ARMIES, "Skirmishers had", "Within {march_block}, skirmishers had"),
    ("rules/marches/releases/1.0/marches/10-movement.rule", 'march_block = 8"', 'march_block = 5"'),
    (HOUSE, "amend items.war_banner.cost: 15", "amend items.war_banner.cost: 15\n  example 1 is 2"),
]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "work" / "work.sqlite"


def built(*options):
    """All that a build prints and writes."""
    shutil.rmtree("out", ignore_errors=True)
    said = run("build", "--out", "out", *options)
    out = Path("out")
    return {"": said} | {str(it.relative_to(out)): it.read_bytes() for it in out.rglob("*") if it.is_file()}


def built_afresh(*options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Memory, "in_cache", Memory)
        return built(*options)


def differences(one, other):
    return [name for name in {*one, *other} if one.get(name) != other.get(name)]


def calls(monkeypatch, owner, name):
    """The arguments of each call from now on."""
    made, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: made.append(given) or function(*given, **named))
    return made


def edit(path, old, new):
    path.parent.mkdir(exist_ok=True)
    assert old is None or old in path.read_text("utf-8")
    path.write_text(new if old is None else path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_every_kind_of_edit_shows_in_the_next_build(tmp_path, cache, monkeypatch):
    project = shutil.copytree(ROOT / "tests/site/project", tmp_path / "p", ignore=lambda *_: ["oddities"])
    monkeypatch.chdir(write_rules(project, MORE))
    assert run("release", "1.0", "--book", "marches").status == 0
    last = built()
    assert "plan.png" in last[""].err
    assert differences(last, built_afresh()) == []
    for path, old, new in EDITS:
        assert last[""].status == 0, last[""].err
        edit(project / path, old, new)
        warm = built()
        assert differences(warm, last), new
        assert differences(warm, built_afresh()) == [], new
        last = warm
    assert built() == last


@pytest.mark.parametrize("seed", range(3))
def test_random_books_are_followed_as_their_figures_change(tmp_path, cache, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    source = random.Random(seed)
    book = random_book(source, patches=True)
    shows = "".join(f"value figure_{at} = {at}\n  show {it}\n" for at, it in enumerate(book.questions[:3]))
    lines = f"{book.text}\n{shows}".split("\n")
    for _ in range(4):
        write_rules(tmp_path, {"rules/game/a.rule": "\n".join(lines)})
        assert differences(built(), built_afresh()) == []
        at = source.choice([at for at, line in enumerate(lines) if "2" in line and "_2" not in line])
        lines[at] = lines[at].replace("2", "3", 1)


def test_a_form_follows_the_other_rules_that_decide_what_it_has_in_view(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(write_rules(tmp_path, {"rules/game/a.rule": test_likely.RULES}))

    def in_view(files):
        script = files["site/assets/rulewright/forms/game/a.js"].decode()
        forms = json.loads(json.loads(re.search(r"JSON.parse\((.*)\)", script)[1]))
        return [ask["path"][1] for ask in forms["gamble"]["asks"][1:]]

    assert in_view(built()) == ["luck", "aim", "hide"]
    example = "  example shot(Duel(Model(luck: 1), Model())) rolling 1 is true\n"
    for old, new, fields in [
        ("ask punter.luck", "ask punter.hide", ["hide", "aim", "luck"]),
        ("rule ambush", f"{example}rule ambush", ["hide", "luck", "aim"]),
    ]:
        edit(tmp_path / "rules/game/a.rule", old, new)
        warm = built()
        assert in_view(warm) == fields
        assert differences(warm, built_afresh()) == []


def test_an_edit_is_followed_only_where_it_reaches(project, cache, monkeypatch):
    built()
    entries, resolvers = calls(monkeypatch, volumes, "entry_of"), calls(monkeypatch, package, "_resolver")
    examples = calls(monkeypatch, working, "work_example")
    edit(project / "rules/base/base.rule", 'march_block = 8"', 'march_block = 9"')
    built()
    assert {declaration.name for declaration, _ in entries} == {"march_block"}
    assert {name for _, name, _ in resolvers} == {"march_block"}
    assert examples == []


BENEATH = """
value reach = 3
value sixes_wanted = 2
value twice = reach * 2
value passes = 2
value usual_bonus = 1

table bonus [roll: 1..6] -> number
  | roll | bonus |
  | 1-6  | 1     |

rule near (distance: number) -> flag
  result distance <= twice

rule looked_up -> number
  result bonus[reach + D3]

rule is_lucky -> flag
  thrown = 3D6
  result count(thrown showing 6) >= sixes_wanted and thrown > 9

rule repeated (more: number = usual_bonus) -> number
  total = 0
  repeat passes times
    total = total + more
  result total

rule turn -> number
  unused = looked_up()
  result if near(D6) and is_lucky() then repeated() else 0

rule game -> number
  result turn() + D2

rule lucky_or_near -> flag
  result near(D6) or is_lucky()
  show lucky_or_near()
"""


@pytest.mark.parametrize(
    ("old", "new", "rewritten"),
    [
        ("value twice = reach * 2", "value twice = reach", {"twice", "near"}),
        ("sixes_wanted = 2", "sixes_wanted = 3", {"sixes_wanted", "is_lucky"}),
        (
            "reach = 3",
            "reach = 4",
            {"reach", "twice", "near", "looked_up", "turn", "game"},
        ),  # it can now fail
        ("passes = 2", "passes = 900", {"passes", "repeated", "turn", "game"}),  # it now needs a budget
        ("usual_bonus = 1", "usual_bonus = 2", {"usual_bonus", "repeated", "turn", "game"}),
    ],
)
def test_code_outlasts_an_edit_to_a_value_unless_that_changes_how_it_runs(
    tmp_path, cache, monkeypatch, old, new, rewritten
):
    monkeypatch.chdir(write_rules(tmp_path, {"rules/game/a.rule": BENEATH}))
    assert built()[""].status == 0
    resolvers = calls(monkeypatch, package, "_resolver")
    edit(tmp_path / "rules/game/a.rule", old, new)
    warm = built()
    assert warm[""].status == 0, warm[""].err
    assert {name for _, name, _ in resolvers} == rewritten
    assert differences(warm, built_afresh()) == []


def test_a_busy_memory_finds_what_another_process_has_just_written(cache):
    reader, writer = Memory.in_cache(), Memory.in_cache()
    writer.remember("first", 1)
    writer.save()
    with reader.busy():
        assert reader.recall("first") == 1
        writer.remember("second", 2)
        writer.save()
        assert reader.recall("second") == 2
        reader.remember("third", 3)
        reader.save()
    assert writer.recall("third") == 3


def test_a_release_is_compiled_only_for_its_first_build(project, cache, monkeypatch):
    for version in "123":
        edit(project / "rules/house/house.rule", "Too far", f"Too far {version}")
        assert run("release", version, "--book", "house").status == 0
    first = built()
    compiled = calls(monkeypatch, archive.Archive, "book")
    assert built() == first
    assert compiled == []
    edit(project / "rules/house/house.rule", "Turn about", "Wheel about")
    built()
    assert {version for _, version in compiled} == {"3"}  # for what has changed since


def test_what_a_time_limit_cut_short_is_not_remembered(project, cache, monkeypatch):
    def too_slow(*arguments):
        raise LimitError("This takes too long.")

    with monkeypatch.context() as patch:
        patch.setattr(running.Program, "roll", too_slow)
        assert "This takes too long" in built()[""].err
    assert differences(built(), built_afresh()) == []


def test_remembered_figures_still_count_towards_the_budget(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clock = iter(range(0, 10**6, limits.FIGURE_SECONDS // 6))  # so a figure takes a sixth of it
    monkeypatch.setattr(running, "processor_time", lambda: next(clock))
    statuses = []
    for count in 4, 8:
        write_rules(tmp_path, {"rules/a/a.rule": "".join(f"show {it} + 1\n" for it in range(count))})
        statuses.append(built("--no-site")[""].status)
    assert statuses == [0, 1]


def change_values(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE work SET sealed = replace(sealed, 'march', 'larch')")


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "overwritten": lambda file: file.write_bytes(b"not a database" * 500),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:30_000]),
    "changed": change_values,
    "open to others": lambda file: file.chmod(0o666),
    "no folder": lambda file: (shutil.rmtree(file.parent), file.parent.write_bytes(b"")),
}


def test_a_damaged_or_unwritable_cache_only_costs_time(project, cache, monkeypatch):
    expected = built_afresh()
    used = calls(monkeypatch, database.Database, "get")
    assert built() == expected
    for name, damage in DAMAGE.items():
        for each in {each for each, _ in used}:
            each.close()  # as the end of its process would
        damage(cache)
        assert differences(built(), expected) == [], name


def test_the_cache_is_bounded_and_keeps_what_is_in_use(cache, monkeypatch):
    monkeypatch.setattr(database, "MOST_BYTES", 2**20)
    memory = Memory.in_cache()
    memory.remember("in use", 1)
    for number in range(1000):
        memory.remember(number, bytes(10_000))
        assert memory.recall("in use") == 1
    assert (memory.recall(0), memory.recall(999)) == (None, bytes(10_000))
    del memory
    assert cache.stat().st_size < 1.25 * 2**20


DEEP = """
value far = 3
value reach = far + 1
value usual_range = 2

special keen
special blunt
  amend strikes.bonus for model: usual - reach

record Model
  range: number = usual_range * 2
  rules: specials = []

value kit = [keen]

rule sample -> Model
  result Model(rules: kit)

rule near (distance: number) -> flag
  result distance <= reach

rule middle (distance: number) -> flag
  result near(distance)

rule strikes (model: Model) -> flag
  bonus = 0
  result D6 + bonus > 3

rule unmoved -> flag
  > It is {middle(1)}.
  result middle(1)
  example unmoved() is true
  show middle(D2)

rule in_prose -> number
  > It is {middle(5)}.
  result 1

rule in_a_show -> number
  result 1
  show middle(D6)

rule in_a_caution -> number
  result 1
  show strikes(sample())

rule long_sighted -> Model
  result Model(range: 6)

rule in_a_default -> number
  result 1
  show long_sighted()
"""


@pytest.mark.parametrize(
    ("old", "new", "moved"),
    [
        ("far = 3", "far = 4", {"in_prose", "in_a_show", "blunt"}),
        ("kit = [keen]", "kit = [keen] - [keen]", {"in_a_caution"}),
        ("usual_range = 2", "usual_range = 3", {"in_a_default"}),
    ],
)
def test_an_entry_outlasts_an_edit_to_a_far_number_unless_its_figures_move(
    tmp_path, cache, monkeypatch, old, new, moved
):
    monkeypatch.chdir(write_rules(tmp_path, {"rules/game/a.rule": DEEP}))
    first = built()[""]
    assert first.status == 0, first.err
    entries = calls(monkeypatch, volumes, "entry_of")
    edit(tmp_path / "rules/game/a.rule", old, new)
    warm = built()
    remade = {declaration.name for declaration, _ in entries}
    assert moved <= remade
    assert "unmoved" not in remade
    assert differences(warm, built_afresh()) == []
