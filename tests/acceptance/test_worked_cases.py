"""The language's worked cases, through the command line.

In `cases/errors`, `# expect: CODE words` wants that diagnostic, with those words in its message or hint,
inside the block that starts on the next line.
"""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from tests.support import run

HERE = Path(__file__).parent / "cases"
CASES = json.loads((HERE / "cases.json").read_text(encoding="utf-8"))
WARNINGS = {"text-drift", "ambiguous-order", "out-of-range"}


def canonical(value):
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.get('book', case['rules'])} {case['ask']}")
def test_question(case):
    options = [
        "--json",
        "--rules",
        HERE / case["rules"],
        *(["--book", case["book"]] if "book" in case else []),
    ]
    options += [word for patch in case.get("with", []) for word in ("--with", patch)]
    if "odds" in case:
        outcomes = run("odds", case["ask"], *options).json["outcomes"]
        found = sorted((canonical(each["value"]), Fraction(each["chance"])) for each in outcomes)
        assert found == sorted((canonical(value), Fraction(chance)) for value, chance in case["odds"])
    else:
        options += ["--dice", ",".join(map(str, case["dice"]))]
        reply, from_the_cache = (run("roll", case["ask"], *options).json for _ in range(2))
        assert reply == from_the_cache
        assert canonical(reply["result"]) == canonical(case["result"])


@pytest.mark.parametrize("rules", sorted({case["rules"] for case in CASES}))
def test_sound_rules_pass(rules):
    done = run("check", "--rules", HERE / rules, "--json")
    assert [
        d for d in done.json["diagnostics"] if d["severity"] == "error" or d["code"] == "text-drift"
    ] == []
    assert done.status == 0


def expectations(path):
    for file in [path] if path.is_file() else sorted(path.rglob("*.rule")):
        lines = file.read_text(encoding="utf-8").splitlines()
        for index, line in enumerate(lines):
            if found := re.match(r"( *)# expect ?(\w*): (\S+)(.*)", line):
                end = index + 2
                while end < len(lines) and lines[end].startswith(found[1] + " "):
                    end += 1
                yield file.name, range(index + 2, end + 1), found[2], found[3], found[4].split()


@pytest.mark.parametrize("path", sorted(HERE.glob("errors/*")), ids=lambda path: path.stem)
def test_faulty_rules_are_reported(path):
    done = run("check", "--rules", path, "--json")
    expected = list(expectations(path))
    assert expected
    for name, block, how, code, words in expected:
        severity = "warning" if code in WARNINGS and how != "error" else "error"
        assert any(
            (found["code"], found["severity"]) == (code, severity)
            and (how == "anywhere" or (Path(found["file"]).name == name and found["line"] in block))
            and all(word in f"{found['message']} {found['hint']}" for word in words)
            for found in done.json["diagnostics"]
        ), done.out
        assert done.status == (severity == "error")
