"""The rulebook's sentence for each line of a rule, for its trace."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.walk import layers, statements

if TYPE_CHECKING:
    from rulewright.english import English, Line


class RuleWords:
    def __init__(self) -> None:
        self._steps: dict[str, deque[str]] = {}  # a sentence for each binding, top to bottom
        self._amendments: dict[int, str] = {}  # by `id`

    def read(self, english: English, rule: b.Rule) -> None:
        self._read_steps(english.logic(rule))
        steps = [line for line in statements(rule.body) if isinstance(line, b.Step) and not line.rebinds]
        definitions = [*(step.value for step in steps), rule.result]
        amendments = [layer for definition in definitions for layer in layers(definition)[1] if layer.special]
        if amendments:
            lines = english.changed_by(rule)
            self._amendments = {
                id(layer): _run_on(line) for layer, line in zip(amendments, lines, strict=False)
            }

    def _read_steps(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if line.step is None:
                self._read_steps(line.children)
            else:
                self._steps.setdefault(line.step, deque()).append(_run_on(line))

    def of_step(self, name: str) -> str:
        """For its next binding."""
        sentences = self._steps.get(name)
        return sentences.popleft() if sentences else ""

    def of_amendment(self, layer: e.Amended) -> str:
        return self._amendments.get(id(layer), "")


def _run_on(line: Line) -> str:
    """A line with its sub-list."""
    text = "".join(run if isinstance(run, str) else run.text for run in line.words)
    for child in line.children:
        words = _run_on(child)
        text += " " if text.endswith((":", ".", ";", ",")) else "; "
        text += f"({words})" if child.children else words
    return text
