"""One book's figures, each worked out when it is first wanted and then remembered."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeVar, assert_never

from attrs import evolve

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.identity import once_each
from rulewright.checking.types import KindType, Type
from rulewright.diagnostics import DiagnosticError, error
from rulewright.english import English, Line, Lines, Reference, Run, Words, plain
from rulewright.english.articles import agreeing
from rulewright.english.layout import closed, opened
from rulewright.english.phrases import inline, merged
from rulewright.figures.model import (
    Answer,
    Entry,
    Grid,
    Markdown,
    Passage,
    PatchLink,
    Shown,
    Spread,
    Worked,
    passage_text,
)
from rulewright.figures.questions import work_example, work_show
from rulewright.figures.reach import names_in
from rulewright.figures.running import Budget, Runner
from rulewright.figures.tables import Tables
from rulewright.figures.wording import Wording, rolling
from rulewright.naming.names import default_title
from rulewright.python.program import Program
from rulewright.remembering import BookMemory
from rulewright.runtime import LimitError, RuleError
from rulewright.storage.memory import digest
from rulewright.storage.pickling import WITHOUT_SPANS, Reducers, pickled

T = TypeVar("T")
_UNKNOWN = "?"  # stands for a figure that fails, which is an error, so only an editor ever shows it
# Whoever asks has the question, and puts it back in the answer.
_WITHOUT_QUESTIONS = Reducers(WITHOUT_SPANS | dict.fromkeys([b.Example, b.Show], lambda _: (tuple, ())))


class Figures:
    """`base` holds the figures of the extended book, and answers whatever this one leaves unchanged."""

    def __init__(
        self,
        book: b.Book,
        program: Program,
        english: English,
        memory: BookMemory,
        base: Figures | None = None,
    ) -> None:
        self.book = book
        self.budget = Budget()
        self._english = english
        self._runner = Runner(book, program, self.budget)
        self._tables = Tables(self._runner, english)
        self._base = base
        self._known: dict[Hashable, Any] = {}
        self._memory = memory
        self._cut_short: set[Hashable] = set()  # the keys of those that met a limit

    def example(self, example: b.Example) -> Worked:
        key, names = _asked_by(example)
        worked = self._once(key, lambda: names, lambda home: work_example(home._runner, example))
        return worked if worked.example is example else evolve(worked, example=example)

    def example_answer(self, example: b.Example) -> Words:
        """With its unit, or as a statement: "2 wounds", "the test is passed". Empty if it has none."""
        answer = self.example(example).answer
        return inline(self._in_words.to_example(answer, example)) if answer else ()

    def example_sentence(self, example: b.Example, answer: Words = ()) -> Words:
        """'Movement 4, rolling 3 and 5: 12".' Empty if it has no answer, which may be handed in."""
        answer = answer or self.example_answer(example)
        if not answer:
            return ()
        caption = (
            (example.caption.rstrip(" .:,"),) if example.caption else self._english.caption(example.question)
        )
        is_whole = plain(caption).endswith(("?", "!"))
        if not example.rolling:
            return closed(merged((*caption, " ", *opened(answer)) if is_whole else (*caption, ": ", *answer)))
        dice = inline(rolling(example.rolling))
        lead = (" ", *opened(dice)) if is_whole else (", ", *dice)
        return closed(merged((*caption, *lead, ": ", *answer)))

    @property
    def _in_words(self) -> Wording:
        return Wording(self._english, self._default)

    def _default(self, field: b.Input) -> Answer | None:
        return self.entry(field.default, None, field.type).answer if field.default else None

    def show(self, show: b.Show) -> Shown:
        key, names = _asked_by(show)
        shown = self._once(
            key, lambda: names | self._catalogues_behind(show), lambda home: work_show(home._runner, show)
        )
        return shown if shown.show is show else evolve(shown, show=show)

    def _catalogues_behind(self, show: b.Show) -> set[str]:
        return {it.name for loop in show.loops for it in self._runner.catalogues_behind(loop.items)}

    def ask(self, question: e.Expression) -> Answer | Spread:
        """The answer, or the odds if it rolls dice. Raises `DiagnosticError` if the rules fail."""
        outcome = self._once(
            (question, _wording(question)), lambda: names_in(question), lambda home: home._attempt(question)
        )
        if isinstance(outcome, RuleError):
            code = "limit" if isinstance(outcome, LimitError) else "figure-failed"
            raise DiagnosticError(error(code, question.span, f"This cannot be worked out. {outcome}"))
        return outcome

    def _attempt(self, question: e.Expression) -> Answer | Spread | RuleError:
        runner = self._runner
        try:
            return runner.spread(question) if runner.program.rolls(question) else runner.answer(question)
        except RuleError as failure:
            return failure.with_traceback(None)

    def grid(self, table: b.Table) -> Grid | None:
        """Every cell; None if a key has no upper end, or there are too many to print."""
        return self._once(("grid", table.name), lambda: _names(table), lambda home: home._tables.grid(table))

    def cell(self, table: b.Table, cell: b.Cell) -> Entry:
        return self._once(
            ("cell", table.name, cell.keys),
            lambda: _names(table),
            lambda home: home._tables.cell(table, cell),
        )

    def fields(self, owner: b.Table | b.Catalogue, record: e.Expression) -> dict[str, Entry]:
        """Each field of one of the owner's rows or cells."""
        return self._once(
            ("fields", owner.name, record, _wording(record)),
            lambda: [owner.name],
            lambda home: home._tables.fields(owner, record),
        )

    def value(self, value: b.Value) -> Entry:
        return self.entry(value.value, value)

    def value_in_brief(self, value: b.Value) -> tuple[Words, Lines]:
        """As a page prints it. A long list is summed up, and then the lines hold all of its entries."""
        entry, type = self.value(value), value.value.type
        if entry.answer is None or not self._in_words.is_long(entry.answer, type):
            return entry.words, ()
        items = self._in_words.items(entry.answer, type)
        return inline(self._in_words.of(entry.answer, type)), tuple(Line(opened(inline(it))) for it in items)

    def entry(
        self, node: e.Expression, within: b.Declaration | None = None, type: Type | None = None
    ) -> Entry:
        return self._once(
            ("entry", node, _wording(node), type, within and within.name),
            lambda: names_in(node) | ({within.name} if within else set()),
            lambda home: home._tables.entry(node, within, type),
        )

    def constant_problem(self, name: str) -> RuleError | None:
        """Why a value, a catalogue or a default cannot be worked out, if it cannot."""
        return self._once(("constant", name), lambda: [name], lambda home: home._runner.try_constant(name))

    def prose(self, prose: b.Prose, within: b.Declaration | None = None) -> Passage:
        parts = list(self._passage(prose, within))
        for at, (part, following) in enumerate(pairwise(parts)):
            if isinstance(part, Markdown) and not isinstance(following, Markdown | PatchLink | Reference):
                parts[at] = Markdown(agreeing(part.text, passage_text((following,)), self.book))
        return tuple(parts)

    def fingerprint(self, declaration: b.Declaration) -> bytes:
        """Of the figures in its prose, rulings, examples and `show` lines."""
        about = declaration.about
        passages = [self.prose(it, declaration) for it in (about.prose, *(it.prose for it in about.rulings))]
        answers = [*map(self.example, about.examples), *map(self.show, about.shows)]
        return digest(passages, pickled(answers, _WITHOUT_QUESTIONS))

    def _passage(self, prose: b.Prose, within: b.Declaration | None) -> Iterator[Markdown | PatchLink | Run]:
        for part in prose:
            match part:
                case str():
                    yield Markdown(part)
                case b.Link(to_patch=True):
                    titles = (patch.ref.title for patch in self._patches() if patch.ref.name == part.name)
                    yield PatchLink(part.words or next(titles, default_title(part.name)), part.name)
                case b.Link():
                    yield Reference(part.words or self._title(part), part.name, part.part)
                case b.Figure(value):
                    try:
                        answer = self.ask(value)
                    except DiagnosticError:
                        yield _UNKNOWN
                    else:
                        yield from answer.words if isinstance(answer, Answer) else self._english.phrase(value)
                case b.Phrase() | b.StepDefinition():
                    yield from self._english.in_prose(part, within=within)
                case _:
                    assert_never(part)

    def _patches(self) -> Iterator[b.Patch]:
        yield from self.book.patches
        if self._base:
            yield from self._base._patches()

    def _title(self, link: b.Link) -> str:
        declaration = self.book.declarations.get(link.name)
        if link.part is None:
            return declaration.title if declaration else default_title(link.name)
        parts: Iterable[b.Row | b.KindMember] = ()
        if isinstance(declaration, b.Catalogue | b.Kind):
            parts = declaration.rows if isinstance(declaration, b.Catalogue) else declaration.members
        return next((part.title for part in parts if part.name == link.part), self._english.label(link.part))

    def _once(self, key: Hashable, reads: Callable[[], Iterable[str]], work: Callable[[Figures], T]) -> T:
        """Has the oldest book that would give the same answer do the work."""
        memory = self._memory.memory
        if key not in self._known:
            spoilings, names = memory.spoilings, list(reads())
            if self._base and self._memory.works_as_in_base(*names):
                self._known[key] = self._base._once(key, lambda: names, work)
            else:
                self._known[key] = self._remembered(key, names, work)
            if memory.spoilings != spoilings:
                self._cut_short.add(key)
        elif self._cut_short and key in self._cut_short:
            memory.spoil()
        answer: T = self._known[key]
        return answer

    def _remembered(self, key: Hashable, names: list[str], work: Callable[[Figures], T]) -> T:
        """The budget pays what a figure once cost, so that a book does not pass only for being remembered."""
        budget = self.budget

        def timed() -> tuple[T, float]:
            seconds, limits_met = budget.seconds, budget.limits_met
            found = work(self)
            if budget.limits_met != limits_met or _is_past_limit(found):
                self._memory.memory.spoil()
            return found, budget.seconds - seconds

        if budget.is_spent:
            return timed()[0]
        before = budget.seconds
        find_class = self._runner.class_named
        answer, seconds = self._memory.by_logic(("figure", key), names, timed, find_class, _WITHOUT_QUESTIONS)
        budget.charge(before + seconds - budget.seconds)
        return answer


@once_each
def _asked_by(line: b.Example | b.Show) -> tuple[bytes, set[str]]:
    """A key for it, and the declarations that it names. Many books ask the very same line."""
    if isinstance(line, b.Example):
        roots = [line.question, line.expected]
    else:
        roots = [line.question, *(it for loop in line.loops for it in (loop.items, loop.condition) if it)]
    return digest(line, list(map(_wording, roots))), names_in(*roots)


def _is_past_limit(found: object) -> bool:
    return isinstance(found, LimitError) or (isinstance(found, Worked | Shown) and found.past_limit)


def _wording(node: e.Expression) -> tuple[str, str]:
    """Equal expressions can still print differently: 0.5 and 50%."""
    return node.span.text, repr(node.type)


def _names(table: b.Table) -> list[str]:
    kinds = [key.type.name for key in table.keys if isinstance(key.type, KindType)]
    return [table.name, *kinds, *([table.prints] if table.prints else [])]
