"""What the site prints about one declaration, as the templates see it."""

from collections.abc import Iterable
from typing import Any, assert_never

from attrs import evolve
from markupsafe import Markup

from rulewright.checking import book as b
from rulewright.checking import walk
from rulewright.checking.expressions import Expression
from rulewright.checking.left_out import left_out
from rulewright.english.text import Lines, plain, plain_lines
from rulewright.figures.tables import is_written_out
from rulewright.linking.model import PatchRef
from rulewright.naming.addresses import anchor
from rulewright.naming.cautions import left_out_sentence
from rulewright.pipeline import Compiled
from rulewright.site.listings import source_of
from rulewright.site.markup import words
from rulewright.site.odds import Odds, odds_of
from rulewright.site.prose import first_paragraph, prose, text_of
from rulewright.site.tables import Table, table_of
from rulewright.storage.memory import digest
from rulewright.trees import frozen

_LETTERS_KEPT_TOGETHER = 900
_LONGEST_BOLD_ANSWER = 40


@frozen
class Example:
    caption: str | None
    sentence: Markup  # the caption, the dice and the answer


@frozen
class Ruling:
    question: str | None
    prose: Markup


@frozen
class PatchLine:
    """What a patch does, told under prose that does not say. One with no words has its `logic` instead."""

    patch: PatchRef
    line: Markup
    logic: Lines
    revisers: tuple[PatchRef, ...]  # later patches, which may have made the line untrue


@frozen
class About:
    """What any declaration, chapter, patch or book may hold."""

    prose: Markup
    examples: tuple[Example, ...]
    figures: tuple[Odds, ...]
    rulings: tuple[Ruling, ...]
    cites: tuple[str, ...]
    credits: tuple[str, ...]
    unconfirmed: str | None = None  # what is in doubt, or "" if the author does not say

    @property
    def captioned(self) -> tuple[Example, ...]:
        return tuple(it for it in self.examples if it.caption)

    @property
    def tests(self) -> tuple[Example, ...]:
        """The examples without a caption, which go with the workings."""
        return tuple(it for it in self.examples if not it.caption)

    @property
    def captions(self) -> list[str]:
        """Of its examples, charts and rulings, for search."""
        return [
            *(it.caption for it in self.examples if it.caption),
            *(text_of(it.caption) for it in self.figures),
            *(f"{it.question or ''} {text_of(it.prose)}" for it in self.rulings),
        ]

    @property
    def opening(self) -> Markup:
        return first_paragraph(self.prose)


@frozen(eq=False)
class Entry:
    """`table` has what differs from the extended book marked, and `plain_table` has not."""

    name: str
    anchor: str
    title: str
    heading: str  # with the letters of its inputs: "Impact Hits (X)"
    kind: str
    prose_only: bool
    about: About
    value: Markup | None
    table: Table | None
    plain_table: Table | None
    inputs: Lines
    logic: Lines
    changed_by: Lines
    source: Markup
    source_place: str
    is_workings: bool
    also: tuple[str, ...]
    letters: Markup  # what the X of its prose stands for
    changers: Markup  # "Changed by Swiftstride."
    patch_lines: tuple[PatchLine, ...] = ()
    fingerprint: bytes = b""  # a digest of all the rest, by which its HTML is remembered

    def changed(self, **fields: Any) -> "Entry":
        return evolve(self, **fields, fingerprint=digest(self.fingerprint, fields))

    @property
    def steps(self) -> Lines:
        return (self.inputs if self.kind == "Definition" else ()) + self.logic

    @property
    def has_steps_in_view(self) -> bool:
        """Steps are folded wherever prose, a table or a value can stand for them."""
        return self.is_workings or not (self.about.prose or self.table or self.value)

    @property
    def is_short(self) -> bool:
        """Whether print keeps all of it together."""
        is_long = self.about.figures or (self.table and self.table.is_long)
        return not is_long and sum(map(len, (self.summary, *self.about.captions))) < _LETTERS_KEPT_TOGETHER

    @property
    def summary(self) -> str:
        """For search: its prose, or else its logic."""
        value = text_of(self.value) if self.value else ""
        return text_of(self.about.prose) or value or plain_lines(self.logic or self.inputs)


def about_of(about: b.About, compiled: Compiled, within: b.Declaration | None = None) -> About:
    figures, english = compiled.figures, compiled.english
    said = [(example, _example(example, compiled)) for example in about.examples]
    shown = [figures.show(show) for show in about.shows]
    quoted = [part.value for part in about.prose if isinstance(part, b.Figure)]
    return About(
        prose(figures.prose(about.prose, within)) + _caution('<p class="rw-small">{}</p>', quoted, compiled),
        tuple(
            Example(
                it.caption, sentence + _caution(' <span class="rw-small">{}</span>', [it.question], compiled)
            )
            for it, sentence in said
            if sentence
        ),
        tuple(odds_of(each, english) for each in shown if each.points),
        tuple(
            Ruling(ruling.question, prose(figures.prose(ruling.prose, within))) for ruling in about.rulings
        ),
        about.cites,
        about.credits,
        about.unconfirmed,
    )


def _caution(html: str, questions: Iterable[Expression], compiled: Compiled) -> Markup:
    titles = (special.title for each in questions for special in left_out(compiled.book, each))
    sentence = left_out_sentence(titles)
    return Markup(html).format(sentence) if sentence else Markup()


def _example(example: b.Example, compiled: Compiled) -> Markup:
    """Its sentence, with a short answer set apart from the dice before it."""
    answer = compiled.figures.example_answer(example)
    sentence = words(compiled.figures.example_sentence(example, answer))
    if not 0 < len(plain(answer)) <= _LONGEST_BOLD_ANSWER:
        return sentence
    start, found, end = sentence.rpartition(words(answer))
    return Markup("{}<strong>{}</strong>{}").format(start, found, end) if found else sentence


def entry_of(declaration: b.Declaration, compiled: Compiled, *, is_brief: bool = False) -> Entry:
    """A brief one is for a pop-up or the hand-out: it has no examples or odds, and nothing that is folded."""
    english, written = compiled.english, compiled.linked.entries[declaration.name]
    about = evolve(declaration.about, examples=(), shows=()) if is_brief else declaration.about
    table = table_of(declaration, compiled)
    value, items = (
        compiled.figures.value_in_brief(declaration) if isinstance(declaration, b.Value) else ((), ())
    )
    said = about_of(about, compiled, declaration)
    has_steps = not (is_brief and (said.prose or table or value))
    rule = declaration if isinstance(declaration, b.Rule) and not is_brief else None
    return Entry(
        name=declaration.name,
        anchor=anchor(declaration.name),
        title=declaration.title,
        heading=plain(english.heading(declaration)),
        kind=kind_of(declaration),
        prose_only=not walk.is_executable(declaration),
        about=said,
        value=words(value) if value else None,
        table=table,
        plain_table=table,
        inputs=english.inputs(declaration) if has_steps else (),
        logic=(items or _logic(declaration, compiled)) if has_steps else (),
        changed_by=english.changed_by(rule) if rule else (),
        source=Markup() if is_brief else source_of(written, compiled.memory.memory),
        source_place=file_of(declaration),
        is_workings=declaration.is_workings,
        also=declaration.about.also,
        letters=words(english.letters(declaration)),
        changers=words(english.changers(rule)) if rule else Markup(),
    )


def file_of(declaration: b.Declaration) -> str:
    return declaration.span.source.path.replace("\\", "/").rpartition("/")[2]


def kind_of(declaration: b.Declaration) -> str:
    match declaration:
        case b.Rule():
            return "Rule"
        case b.Special():
            return "Special rule"
        case b.Table():
            return "Table"
        case b.Catalogue():
            return "List"
        case b.Value():
            return "Value"
        case b.Effect():
            return "Effect"
        case b.Kind() | b.Record():
            return "Definition"
        case _:
            assert_never(declaration)


def _logic(declaration: b.Declaration, compiled: Compiled) -> Lines:
    """The English that the prose, the value or the table beside it does not say already."""
    match declaration:
        case b.Catalogue() | b.Table(formula=None) | b.Rule(result=None):
            return ()
        case b.Value(value=value) if is_written_out(value):
            return ()
        case b.Effect() if declaration.about.prose:
            return ()
        case b.Rule(name=name):
            return compiled.memory.by_own_logic("steps", name, lambda: compiled.english.steps(declaration))
        case _:
            return compiled.english.steps(declaration)
