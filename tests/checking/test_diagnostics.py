"""Each case is a small program. `#! code words` at the end of a line, or alone above it, is the diagnostic
that the line must get; any other diagnostic fails the test."""

import re
from pathlib import Path

import pytest

from tests.support import compiler_for

CASES = Path(__file__).parent / "cases"
EXPECTATION = re.compile(r"#! (\S+) ?(.*)")


def expectations(case):
    for file in [case] if case.is_file() else case.rglob("*.rule"):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if found := EXPECTATION.search(line):
                yield (file.name, number + line.lstrip().startswith("#!"), found[1]), found[2]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.stem)
def test_reports_exactly_what_is_marked(case):
    compiler = compiler_for(case)
    found = {}
    for name in compiler.library.names:
        for problem in compiler.book(name).diagnostics:
            place = Path(problem.span.source.path).name, problem.span.line, problem.code
            found[place] = f"{found.get(place, '')} {problem.message} {problem.hint}"
    expected = dict(expectations(case))
    assert {place: text for place, text in found.items() if place not in expected} == {}
    assert sorted(found) == sorted(expected)
    for place, words in expected.items():
        assert words in found[place]
