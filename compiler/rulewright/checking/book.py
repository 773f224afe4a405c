"""The typed book: all that the back ends read. Declarations refer to one another by name."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal

from attrs import Factory, field

from rulewright.checking.expressions import Expression, Loop, Make, Text, Variable
from rulewright.checking.types import Type
from rulewright.diagnostics.source import Span
from rulewright.linking.model import Origin, PatchRef
from rulewright.trees import frozen

# Prose and the lines that any declaration may hold


@frozen
class Link:
    """`part` is a row, member, field or step. Without `words` it prints the title of what it names."""

    name: str
    part: str | None
    words: str | None
    to_patch: bool = False


@frozen
class Figure:
    """`{...}` with one answer: it is worked out, and prints as its type says."""

    value: Expression


@frozen
class Phrase:
    """`{...}` that rolls dice or mentions inputs or steps: it prints in English, a special's input as X."""

    value: Expression


@frozen
class StepDefinition:
    """`{distance}` or `{charge_range.distance}`: the step (or "result") as the book's patches leave it."""

    rule: str
    step: str


# A `str` is the author's Markdown.
Prose = tuple[str | Link | Figure | Phrase | StepDefinition, ...]


@frozen
class Example:
    """`question` and `expected` have pools turned into totals, and can be compared with `==`."""

    caption: str | None
    question: Expression
    rolling: tuple[int, ...]
    expected: Expression
    tolerance: Fraction | None  # `is about`: half a unit of the last digit given
    origin: Origin
    span: Span = field(eq=False, repr=False)
    words: tuple[str, ...] = ()  # for the answer: a unit (singular, plural), or a flag's (yes, no)


@frozen
class Show:
    caption: str | None
    question: Expression
    loops: tuple[Loop, ...]
    origin: Origin
    span: Span = field(eq=False, repr=False)
    words: tuple[str, ...] = ()  # as an example's


@frozen
class Lost:
    """An inherited `example` or `show` that no longer fits the book's names and types."""

    caption: str | None
    reason: str
    span: Span = field(eq=False, repr=False)


@frozen
class Ruling:
    question: str | None
    prose: Prose


@frozen
class Ask:
    """A field that a form has in view. `path` starts at an input."""

    path: tuple[str, ...]
    label: str | None = None
    special: str | None = None  # it is a tick for this special rule
    between: tuple[int, int] | None = None  # each of these figures has a button
    start: Expression | None = None


@frozen
class Reading:
    """An `answer` line: the part of the result at `path`, or the chance that it passes `test`."""

    path: tuple[str, ...]
    label: str | None = None
    test: tuple[str, Expression] | None = None  # a comparison's sign, and its right side
    words: tuple[str, ...] = ()  # as an example's


@frozen
class Calculator:
    title: str
    asks: tuple[Ask, ...]
    readings: tuple[Reading, ...]


@frozen
class About:
    prose: Prose = ()
    examples: tuple[Example, ...] = ()
    shows: tuple[Show, ...] = ()
    lost: tuple[Lost, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    credits: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    workings: bool = False
    quick: bool = False  # it goes on the quick reference
    also: tuple[str, ...] = ()  # other names
    unconfirmed: str | None = None  # what is in doubt; "" if all of it is
    calculator: Calculator | None = None  # only a rule's


# The parts of declarations. `patch` is the one that added the part; changes to it are `Amended` nodes.


@frozen
class Input:
    """An input, key or field. `type` has its bands; `default` rolls nothing and mentions no other input."""

    variable: Variable
    type: Type
    default: Expression | None
    patch: PatchRef | None = None
    title: str | None = None
    also: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.variable.name


@frozen
class Step:
    """`type` is the same at every binding of the step; `value` fits it."""

    variable: Variable
    value: Expression
    rebinds: bool
    patch: PatchRef | None
    span: Span = field(eq=False, repr=False)
    type: Type = field(kw_only=True)
    title: str | None = field(default=None, kw_only=True)


@frozen
class Require:
    condition: Expression
    message: Text | None
    patch: PatchRef | None
    span: Span = field(eq=False, repr=False)


@frozen
class Repeat:
    """`over` is evaluated once. `until` is tested before each pass, and sees the loop's item."""

    over: Expression | Loop
    until: Expression | None
    body: tuple[Statement, ...]
    patch: PatchRef | None
    span: Span = field(eq=False, repr=False)


Statement = Step | Require | Repeat


@frozen
class Tells:
    """A line of a roll report. It rolls no dice, and sees the rule's inputs, outer steps and `result`."""

    text: Text
    condition: Expression | None
    result: Variable


@frozen
class Band:
    low: int
    high: int | None


# One key cell: bands in rising order, members of a kind, or flags.
Keys = tuple[Band | str | bool, ...]


@frozen
class Cell:
    """The result for every combination of `keys` (one `Keys` for each key of the table)."""

    keys: tuple[Keys, ...]
    value: Expression  # may mention the table's keys; a `Make` where the table has `columns`
    patches: tuple[PatchRef, ...]


@frozen
class Row:
    name: str
    title: str
    value: Make
    former_names: tuple[str, ...]
    patches: tuple[PatchRef, ...]
    span: Span = field(eq=False, repr=False)
    also: tuple[str, ...] = ()  # other names, from a column called `also`
    note: str = ""  # from a column called `note`


@frozen
class KindMember:
    name: str
    title: str
    former_names: tuple[str, ...]
    patch: PatchRef | None
    span: Span = field(eq=False, repr=False)


# Declarations


@frozen(kw_only=True)
class Declared:
    name: str
    title: str
    chapter: str
    origin: Origin
    former_names: tuple[str, ...]  # oldest first; each is still an alias
    patches: tuple[PatchRef, ...]  # all that added or touched it, those of extended books too
    about: About = About()
    span: Span = field(eq=False, repr=False)  # the whole declaration
    name_span: Span = field(eq=False, repr=False)

    @property
    def is_workings(self) -> bool:
        """Machinery, which is printed apart from the rules that players read."""
        return self.about.workings or (isinstance(self, Record | Kind | Effect) and not self.about.prose)


@frozen(kw_only=True)
class Value(Declared):
    value: Expression


@frozen(kw_only=True)
class Kind(Declared):
    members: tuple[KindMember, ...]


@frozen(kw_only=True)
class Record(Declared):
    fields: tuple[Input, ...]
    carries: tuple[Expression, ...]  # bearers, over the fields


@frozen(kw_only=True)
class Effect(Declared):
    inputs: tuple[Input, ...]
    sentence: Text  # its prose on one line, over the inputs; its title if it has none


@frozen(kw_only=True)
class Table(Declared):
    """`cells` never overlap. They cover all keys, or else `formula` serves the rest."""

    keys: tuple[Input, ...]
    result_type: Type
    formula: Expression | None
    cells: tuple[Cell, ...]
    columns: tuple[str, ...]  # the fields that are given, where a record is written a column a field
    prints: str | None
    rolls: bool


@frozen(kw_only=True)
class Catalogue(Declared):
    record: str
    rows: tuple[Row, ...]
    columns: tuple[str, ...]  # the fields that any row gives, but `name`
    build_order: tuple[str, ...]  # a row may mention another: each stands after those that it mentions


@frozen(kw_only=True)
class Rule(Declared):
    """With no `result` it is prose that only players can apply. The specials' amendments are woven in."""

    inputs: tuple[Input, ...]
    result_type: Type  # with its bands, if declared
    body: tuple[Statement, ...]
    result: Expression | None
    rolls: bool  # it can roll dice, itself or through what it calls
    tells: tuple[Tells, ...] = ()


# A title that places inputs, each by its index: "Anti-{keyword} {score}" is ("Anti-", 0, " ", 1).
Wording = tuple[str | int, ...]


@frozen(kw_only=True)
class Special(Declared):
    inputs: tuple[Input, ...]
    wording: Wording = ()  # if it has one, `title` has letters for the inputs: "Anti-X Y"
    # (rule, step or "result"). The lines themselves are in those rules: see `walk.amendments_of`.
    amends: tuple[tuple[str, str], ...]
    grants: tuple[Make, ...]  # may mention `SpecialInput`s; never in a circle
    # Of the first input, or of the second if the first is a kind. With "first" the earliest source wins.
    stacks: Literal["highest", "lowest", "sum", "first"]
    stacks_into: tuple[Make, ...]  # these may lead back to this special
    after: tuple[str, ...]


Declaration = Value | Kind | Record | Effect | Table | Catalogue | Rule | Special


@frozen
class Chapter:
    title: str
    about: About


@frozen(kw_only=True)
class PatchText:
    """A patch's own words and examples, typed in one book: as a rule the one that has that patch alone."""

    about: About
    problem: Prose
    solution: Prose


@frozen(kw_only=True)
class Patch:
    ref: PatchRef
    version: str | None
    chapter: str
    optional: bool
    applied: bool
    needs: tuple[PatchRef, ...]
    excludes: tuple[PatchRef, ...]
    after: tuple[PatchRef, ...]
    touches: tuple[str, ...]
    span: Span = field(eq=False, repr=False)


@frozen(kw_only=True)
class Release:
    version: str
    date: str | None
    about: About
    notes: tuple[tuple[str, Prose], ...]  # by the declaration's present name, if it still has one
    # (old, new): `fear`, or `items.war_banner` for a row. What is said to be removed has no new name.
    renames: tuple[tuple[str, str], ...] = ()


@frozen(kw_only=True, eq=False)
class Book:
    name: str
    title: str
    version: str | None
    extends: str | None
    about: About
    declarations: Mapping[str, Declaration]  # by present name, in reading order
    aliases: Mapping[str, str] = Factory(dict)
    chapters: tuple[Chapter, ...] = ()
    patches: tuple[Patch, ...] = ()  # those that it applies to the book it extends, then those it offers
    releases: tuple[Release, ...] = ()
