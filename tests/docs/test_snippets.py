import difflib
import re

import click
import pytest

from tests.docs.snippets import follow
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_snippet_does_what_the_page_says(page):
    differences = [
        "\n".join(difflib.unified_diff(shown, printed, f"{page.name}:{line}", "printed", lineterm=""))
        for line, shown, printed in follow(page)
    ]
    advice = f"If the new output is right, run: python -m tests.docs.snippets {page.relative_to(ROOT)}"
    assert not differences, "\n\n".join([*differences, advice])


def test_the_readme_links_to_files_that_exist():
    """MkDocs checks the links of the other pages."""
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert [link for link in links if not (ROOT / link).exists()] == []


def followed(tmp_path, text):
    page = tmp_path / "page.md"
    page.write_text(text, encoding="utf-8")
    return follow(page)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("```rule\nvalue a = b\n```", AssertionError),
        ("<!-- shows: cycle -->\n```rule\nvalue a = 1\n```", AssertionError),
        ('```rule title="a/a.rule"\nvalue a = 1\n  example a is 2\n```', AssertionError),
        ('```rule title="a/a.rule"\nvalue\n```\n```rule title="a/a.rule"\nvalue a = 1\n```', AssertionError),
        ("```console\n$ rulewright roll nonsense\n```", AssertionError),
        ("```python\n1 / 0\n```", ZeroDivisionError),
        ("```pycon\n>>> 1 + 1\n3\n```", AssertionError),
        ("```sh\nrulewright serve --opne\n```", click.UsageError),
    ],
)
def test_a_broken_snippet_is_caught(tmp_path, text, failure):
    with pytest.raises(failure):
        followed(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ rulewright roll D6 --dice 4\n...\nResult: {}\n```",
        "```python\nprint(4)\n```\n```text\n{}\n```",
    ],
)
def test_shown_output_is_compared(tmp_path, text):
    assert not followed(tmp_path, text.format(4))
    assert len(followed(tmp_path, text.format(5))) == 1
