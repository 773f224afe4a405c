"""The words of a trace, as data. A function's script has a line for each thing that its trace may say."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.english import English, Line
from rulewright.linking.model import PatchRef
from rulewright.lowering.expressions import Topic
from rulewright.lowering.units import unit_of
from rulewright.naming.addresses import patch_link, permanent_link
from rulewright.runtime.traces import Saying


def script(
    english: English, owner: b.Rule | b.Table | None, topics: Mapping[str, Topic], said: Sequence[str] = ()
) -> dict[str, Saying]:
    """`owner` is None for a question. Without what is `said` of a rule, it lacks the rulebook's sentences."""
    book, parts = english.book, _parts(owner) if said and isinstance(owner, b.Rule) else []
    sentences = dict(zip(map(id, parts), said, strict=True))

    def saying(topic: Topic) -> Saying:
        words = sentences.get(id(topic), "")
        match topic:
            case b.Step(variable):
                title = topic.title or english.label(variable.name)
                return Saying(
                    variable.name, title, unit_of(topic.type), words, titled="yes" if topic.title else ""
                )
            case b.Rule():
                return Saying("result", "Result", unit_of(topic.result_type), words)
            case b.Input():
                return Saying(topic.name, topic.title or english.label(topic.name), unit_of(topic.type))
            case e.Amended():
                special = book.declarations[topic.special or ""]
                return Saying(special.name, special.title, "", words, permanent_link(book.name, special.name))
            case PatchRef():
                return Saying(str(topic), topic.title, link=patch_link(topic.book, topic.name))
            case _:
                assert_never(topic)

    found = {line: saying(topic) for line, topic in topics.items()}
    if owner is None:
        return found
    link = permanent_link(book.name, owner.name)
    return {"": Saying(owner.name, owner.title, unit_of(owner.result_type), link=link), **found}


def said_of(english: English, rule: b.Rule) -> list[str]:
    """A sentence, or "", for each of the rule's parts in turn. So it serves any copy of the rule."""
    lines = _with_sources([*english.logic(rule), *english.changed_by(rule)])
    sentences = {id(line.source): _run_on(line) for line in lines}
    return [sentences.get(id(part), "") for part in _parts(rule)]


def _parts(rule: b.Rule) -> list[Topic | b.Statement]:
    layers = (it for it in walk.descendants(*walk.logic_of(rule)) if isinstance(it, e.Amended))
    return [rule, *walk.statements(rule.body), *layers]


def _with_sources(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        yield from _with_sources(line.children) if line.source is None else [line]


def _run_on(line: Line) -> str:
    """A line with its sub-list."""
    text = "".join(run if isinstance(run, str) else run.text for run in line.words)
    for child in line.children:
        words = _run_on(child)
        text += " " if text.endswith((":", ".", ";", ",")) else "; "
        text += f"({words})" if child.children else words
    return text
