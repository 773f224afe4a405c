"""All that the back ends ask to have put into words."""

from __future__ import annotations

from collections.abc import Mapping

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.types import Type
from rulewright.english.text import Lines, Words


class English:
    def __init__(self, book: b.Book) -> None:
        self.book = book

    def logic(self, declaration: b.Declaration) -> Lines:
        return ()

    def inputs(self, declaration: b.Declaration) -> Lines:
        return ()

    def changed_by(self, rule: b.Rule) -> Lines:
        return ()

    def phrase(self, node: e.Expression, within: b.Declaration | None = None) -> Words:
        return (node.span.text,)

    def in_prose(self, part: b.Phrase | b.StepDefinition, within: b.Declaration | None = None) -> Words:
        return ("...",)

    def caption(self, question: e.Expression, loops: tuple[e.Loop, ...] = ()) -> Words:
        return (question.span.text,)

    def label(self, name: str) -> str:
        return name.replace("_", " ").capitalize()

    def step_sentence(self, rule: b.Rule, step: str) -> Words:
        return (step,)

    def type(self, type: Type) -> Words:
        return (str(type),)

    def keys(self, key: b.Input, keys: b.Keys) -> Words:
        return (str(keys),)

    def cell(
        self,
        node: e.Expression,
        within: b.Declaration | None = None,
        known: Mapping[str, e.Expression] | None = None,
    ) -> Words:
        return (node.span.text,)

    def fields(self, node: e.Expression, within: b.Declaration | None = None) -> dict[str, Words]:
        return {}
