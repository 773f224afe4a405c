"""The untyped tree: what a file says, before any name is looked up.

Spans take no part in equality, so two files that differ only in layout and comments give equal trees.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from attrs import field

from rulewright.diagnostics import Diagnostic
from rulewright.diagnostics.source import NOWHERE, Span
from rulewright.trees import frozen


@frozen
class Node:
    span: Span = field(default=NOWHERE, kw_only=True, eq=False, repr=False)


# Expressions


@frozen
class Name(Node):
    text: str


@frozen
class Number(Node):
    """`3`, `12"`, `4+`, or `15 pts` in a cell."""

    value: int
    unit: Literal["number", "inches", "points", "target"] = "number"


@frozen
class Decimal(Node):
    """`0.5` or `58.3%`. `places` counts the digits written after the point."""

    value: Fraction
    places: int
    percent: bool


@frozen
class Flag(Node):
    value: bool


@frozen
class Word(Node):
    word: Literal["never", "none", "usual", "again"]


@frozen
class Text(Node):
    parts: tuple[str | Expression, ...]


@frozen
class Dice(Node):
    """`D6` (no count), `3D6`, `n D6`, `2 D(n)`."""

    count: Expression | None
    sides: int | Expression


@frozen
class Keep(Node):
    pool: Expression
    action: Literal["keep", "drop"]
    end: Literal["highest", "lowest"]
    count: Expression


@frozen
class Faces(Node):
    """`6`, `1..2` (the only form with `last`), `at least n` (also written `4+`) or `below n`."""

    form: Literal["exactly", "between", "at least", "below"]
    first: Expression
    last: Expression | None = None


@frozen
class Sift(Node):
    pool: Expression
    action: Literal["reroll", "showing"]
    faces: Faces


@frozen
class Unary(Node):
    operator: Literal["-", "not"]
    operand: Expression


@frozen
class Binary(Node):
    operator: Literal["or", "and", "==", "!=", "<", "<=", ">", ">=", "in", "..", "+", "-", "*", "/"]
    left: Expression
    right: Expression


@frozen
class Has(Node):
    bearer: Expression
    special: Name


@frozen
class If(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


@frozen
class Case(Node):
    condition: Expression
    value: Expression


@frozen
class Cases(Node):
    cases: tuple[Case, ...]
    otherwise: Expression | None


@frozen
class Times(Node):
    count: Expression
    body: Expression


@frozen
class Argument(Node):
    name: Name | None
    value: Expression


@frozen
class Call(Node):
    name: Name
    arguments: tuple[Argument, ...]


@frozen
class Lookup(Node):
    """In a table; or an item of a list that goes by a name."""

    name: Name
    keys: tuple[Expression, ...]


@frozen
class Index(Node):
    items: Expression
    place: Expression


@frozen
class Until(Node):
    """The whole right side of a step. In `condition`, the step's name stands for each try."""

    step: Name
    value: Expression
    condition: Expression


@frozen
class Field(Node):
    """`unit.movement`, and equally `Troop.infantry`, `weapons.longbow` and `charge_range.distance`."""

    subject: Expression
    name: Name


@frozen
class With(Node):
    subject: Expression
    arguments: tuple[Argument, ...]


@frozen
class List(Node):
    items: tuple[Expression, ...]


@frozen
class For(Node):
    """`for x in xs`, with the `if` that follows it in a comprehension."""

    name: Name
    items: Expression
    condition: Expression | None = None


@frozen
class Comprehension(Node):
    item: Expression
    loops: tuple[For, ...]


Expression = (
    Name
    | Number
    | Decimal
    | Flag
    | Word
    | Text
    | Dice
    | Keep
    | Sift
    | Unary
    | Binary
    | Has
    | If
    | Cases
    | Times
    | Call
    | Lookup
    | Index
    | Until
    | Field
    | With
    | List
    | Comprehension
)


# Types


@frozen
class Band(Node):
    """`0..10` or `1+` as a type; `3`, `12-15` or `25+` in a key cell."""

    low: int
    high: int | None


@frozen
class DieType(Node):
    """`D66` or `D666` as a type."""

    sides: int


@frozen
class ListOf(Node):
    item: Type


@frozen
class OrNone(Node):
    inner: Type


Type = Name | Band | DieType | ListOf | OrNone


# Prose and the lines that any declaration may hold


@frozen
class Words(Node):
    """Markdown that stands letter for letter at its span, within one line. A line's end is a last "\\n"."""

    text: str


@frozen
class Insert(Node):
    """`{expression}`."""

    value: Expression


@frozen
class Link(Node):
    """`[[name]]`, `[[name|words]]`, or `[[items.war_banner]]` with a `part`."""

    name: Name
    part: Name | None
    words: str | None


@frozen
class Prose(Node):
    parts: tuple[Words | Insert | Link, ...] = ()


@frozen
class Example(Node):
    caption: str | None
    question: Expression
    rolling: tuple[int, ...]
    expected: Expression
    approximate: bool
    words: tuple[str, ...] = ()  # after `as`


@frozen
class Show(Node):
    caption: str | None
    question: Expression
    loops: tuple[For, ...]
    words: tuple[str, ...] = ()  # after `as`


@frozen
class Ruling(Node):
    question: str | None
    prose: Prose


@frozen
class Tells(Node):
    text: Text
    condition: Expression | None = None
    is_inherited: bool = False  # it was written for a rule that a patch has replaced


@frozen
class Ask(Node):
    """`subject` is an input or a field, which may be followed by `has` or `in`."""

    label: str | None
    subject: Expression
    start: Expression | None


@frozen
class Reading(Node):
    """An `answer` line."""

    label: str | None
    value: Expression
    words: tuple[str, ...] = ()  # after `as`


@frozen
class Calculator(Node):
    title: str | None
    asks: tuple[Ask, ...]
    readings: tuple[Reading, ...]
    is_inherited: bool = False  # from the rule that a `replace` took the place of


@frozen
class About(Node):
    """All of a declaration's prose lines make one `prose`; separate runs of them are separate paragraphs."""

    prose: Prose = Prose()
    examples: tuple[Example, ...] = ()
    shows: tuple[Show, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    credits: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    workings: bool = False
    quick: bool = False
    also: tuple[str, ...] = ()
    unconfirmed: str | None = None
    tells: tuple[Tells, ...] = ()  # only of a rule
    calculator: Calculator | None = None


# The parts of declarations


@frozen
class Input(Node):
    """An input of a rule, effect or special, a key of a table, or a field of a record."""

    name: Name
    type: Type
    default: Expression | None = None
    title: str | None = None
    also: tuple[str, ...] = ()


@frozen
class Step(Node):
    name: Name
    value: Expression
    title: str | None = None


@frozen
class Require(Node):
    condition: Expression
    message: Text | None


@frozen
class Repeat(Node):
    """`repeat n times` or `repeat for x in xs`."""

    over: Expression | For
    until: Expression | None
    body: tuple[Statement, ...]


Statement = Step | Require | Repeat


@frozen
class Cell(Node):
    """Trimmed text. What it means depends on its column's type: see `syntax.cells`."""

    text: str
    # Why a sheet's cell may not be what its author typed. It is reported only if the cell is used.
    doubt: Diagnostic | None = None


@frozen
class Row(Node):
    cells: tuple[Cell, ...]


@frozen
class Sheet(Node):
    """`from "weapons.xlsx" [sheet "Missiles"]`. Reading a book fills the declaration's `rows` from it."""

    path: str
    sheet: str | None
    named_by: tuple[str, ...] = ()


@frozen
class Path(Node):
    """`name`, `name.part`, `name[keys]`, `name[keys].part` or `name.row.field`; `result` is a part too."""

    name: Name
    keys: tuple[Expression, ...] = ()
    parts: tuple[Name, ...] = ()


@frozen
class Amend(Node):
    target: Path
    bearer: Expression | None
    condition: Expression | None
    value: Expression
    final: bool = False


@frozen
class Traits(Node):
    """The lines of a special, or of an `extend` of one."""

    amends: tuple[Amend, ...] = ()
    grants: tuple[Expression, ...] = ()
    stacks: Literal["highest", "lowest", "sum"] | None = None
    stacks_into: tuple[Expression, ...] = ()
    after: tuple[Name, ...] = ()


# Declarations


@frozen
class Named(Node):
    name: Name
    title: str | None
    about: About


@frozen
class Value(Named):
    value: Expression


@frozen
class Kind(Named):
    members: tuple[Name, ...]


@frozen
class Record(Named):
    fields: tuple[Input, ...]
    carries: tuple[Expression, ...]


@frozen
class Effect(Named):
    inputs: tuple[Input, ...]


@frozen
class Table(Named):
    """`rows` starts with the header and holds no Markdown rule lines."""

    keys: tuple[Input, ...]
    result_type: Type | None
    formula: Expression | None
    rows: tuple[Row, ...]
    sheet: Sheet | None
    prints: Name | None


@frozen
class Catalogue(Named):
    record: Name
    rows: tuple[Row, ...]
    sheet: Sheet | None


@frozen
class Rule(Named):
    inputs: tuple[Input, ...]
    result_type: Type | None
    body: tuple[Statement, ...]
    result: Expression | None


@frozen
class Special(Named):
    inputs: tuple[Input, ...]
    traits: Traits


@frozen
class Unreadable(Named):
    """A declaration with a syntax error. Its name is kept so that its users are not reported as well."""


Declaration = Value | Kind | Record | Effect | Table | Catalogue | Rule | Special | Unreadable


# Patches


@frozen
class Replace(Node):
    declaration: Declaration


@frozen
class Extend(Node):
    """Everything that an `extend` can hold; which of it fits depends on what `name` is."""

    name: Name
    before: Name | None = None
    members: tuple[Name, ...] = ()
    inputs: tuple[Input, ...] = ()
    carries: tuple[Expression, ...] = ()
    body: tuple[Statement, ...] = ()
    rows: tuple[Row, ...] = ()
    sheet: Sheet | None = None
    traits: Traits = Traits()
    about: About = About()


@frozen
class Remove(Node):
    target: Path


@frozen
class Rename(Node):
    target: Path
    name: Name
    title: str | None


@frozen
class Reword(Node):
    name: Name
    prose: Prose


Change = Declaration | Amend | Replace | Extend | Remove | Rename | Reword


@frozen
class PatchName(Node):
    """`spears` or `rulehammer.spears`."""

    book: Name | None
    name: Name


@frozen
class Patch(Named):
    version: str | None
    problem: Prose
    solution: Prose
    optional: bool
    needs: tuple[PatchName, ...]
    excludes: tuple[PatchName, ...]
    after: tuple[PatchName, ...]
    changes: tuple[Change, ...]


# Files


@frozen
class BookHeader(Named):
    version: str | None
    extends: Name | None
    uses: tuple[PatchName, ...]


@frozen
class ChapterHeader(Node):
    title: str
    about: About


@frozen
class ReleaseNote(Node):
    name: Name
    prose: Prose


@frozen
class Release(Node):
    version: str
    date: str | None
    about: About
    notes: tuple[ReleaseNote, ...]
    renames: tuple[Rename, ...] = ()
    removals: tuple[Remove, ...] = ()


@frozen
class Gained(Node):
    """Declarations, or their fields, inputs and steps, that earlier editions of the book lacked."""

    paths: tuple[Path, ...]


Item = Declaration | Patch | BookHeader | ChapterHeader | Release | Gained | Example | Show | Prose


@frozen
class File(Node):
    items: tuple[Item, ...]
