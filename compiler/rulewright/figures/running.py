"""Puts typed expressions to a book's generated code, within the budget of one build."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.checking.types import ListType, RecordType
from rulewright.diagnostics import limits
from rulewright.english.text import Reference
from rulewright.figures.answers import answer_of, spread_of
from rulewright.figures.model import Answer, Spread
from rulewright.python.names import Names
from rulewright.python.program import Program
from rulewright.runtime import LimitError, Rolls, RuleError
from rulewright.runtime.meters import processor_time

Bindings = Mapping[e.Variable, Any]

SPENT = f"The book's examples and figures take more than {limits.FIGURE_SECONDS} seconds in all."


class Budget:
    """The work that all the figures of one book may take. Each question has limits of its own besides."""

    def __init__(self) -> None:
        self._seconds = [0.0]
        self.limits_met = 0

    @property
    def seconds(self) -> float:
        return self._seconds[0]

    def charge(self, seconds: float) -> None:
        self._seconds[0] += seconds

    def share(self, other: "Budget") -> None:
        """From now on, spends from the other's."""
        self._seconds = other._seconds

    @property
    def is_spent(self) -> bool:
        return self._seconds[0] > limits.FIGURE_SECONDS

    @contextmanager
    def spending(self) -> Iterator[None]:
        started = processor_time()
        try:
            if self.is_spent:
                raise LimitError(SPENT)
            yield
        except LimitError:
            self.limits_met += 1
            raise
        finally:
            self.charge(processor_time() - started)


class Runner:
    """Every method raises `RuleError` if the rules fail."""

    def __init__(self, book: b.Book, program: Program, budget: Budget) -> None:
        self.book = book
        self.program = program
        self._budget = budget
        self._rows: dict[str, dict[str, Any]] = {}
        self._row_labels: dict[e.Expression, dict[int, Callable[[], Answer]]] = {}

    def value(self, node: e.Expression, bindings: Bindings | None = None, rolls: Rolls | None = None) -> Any:
        """Without `rolls` there are no dice to be had, so an answer never depends on luck."""
        with self._budget.spending():
            return self.program.roll(node, Rolls([]) if rolls is None else rolls, bindings or {})

    def answer(self, node: e.Expression, bindings: Bindings | None = None) -> Answer:
        return answer_of(self.value(node, bindings), node.type, self.book)

    def spread(self, node: e.Expression, bindings: Bindings | None = None) -> Spread:
        with self._budget.spending():
            return spread_of(self.program.odds(node, bindings or {}), node.type, self.book)

    def try_constant(self, name: str) -> RuleError | None:
        try:
            with self._budget.spending():
                self.program.constant(name)
        except RuleError as failure:
            return failure.with_traceback(None)
        return None

    def class_named(self, python: str) -> type:
        """Of the record, effect, special rule or kind that has this name in the generated code."""
        spelt, declarations = Names(self.book).spelt, self.book.declarations
        name = python if python in declarations else next(it for it in declarations if spelt(it) == python)
        found: type = self.program.constant(name)
        return found

    def rows(self, catalogue: b.Catalogue) -> Mapping[str, Any]:
        if catalogue.name not in self._rows:
            type = ListType(RecordType(catalogue.record))
            values = self.value(e.AllRows(catalogue.name, type=type, span=catalogue.name_span))
            self._rows[catalogue.name] = {
                row.name: value for row, value in zip(catalogue.rows, values, strict=True)
            }
        return self._rows[catalogue.name]

    def label(self, value: Any, items: e.Expression) -> Answer:
        """One of a loop's items. A catalogue's row goes by its title, and stays that row when patched."""
        if items not in self._row_labels:
            self._row_labels[items] = dict(self._labelled_rows(items))
        assert isinstance(items.type, ListType)
        row_label = self._row_labels[items].get(id(value))
        return row_label() if row_label else answer_of(value, items.type.item, self.book)

    def catalogues_behind(self, items: e.Expression) -> list[b.Catalogue]:
        """Those whose rows may be among a loop's items."""
        named = [self.book.declarations.get(walk.named_by(node) or "") for node in walk.descendants(items)]
        if any(isinstance(declaration, b.Value | b.Rule) for declaration in named):
            named = list(self.book.declarations.values())
        return [
            it
            for it in named
            if isinstance(it, b.Catalogue) and items.type == ListType(RecordType(it.record))
        ]

    def _labelled_rows(self, items: e.Expression) -> Iterator[tuple[int, Callable[[], Answer]]]:
        """A loop takes few of a long catalogue's rows, so each label is made only if it is wanted."""
        for catalogue in self.catalogues_behind(items):
            for row, value in zip(catalogue.rows, self.rows(catalogue).values(), strict=True):
                yield id(value), cache(partial(_row_label, catalogue, row, value, self.book))


def _row_label(catalogue: b.Catalogue, row: b.Row, value: Any, book: b.Book) -> Answer:
    key = ".".join((*one.former_names, one.name)[0] for one in (catalogue, row))
    answer = answer_of(value, row.value.type, book)
    return Answer(key, (Reference(row.title, catalogue.name, row.name),), answer.data, answer.number, value)
