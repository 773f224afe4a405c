"""Typed expressions: every name is resolved to its present form, and every conversion is spelled out.

A value stands without a `Convert` wherever it needs no work: a number as inches, points or a target,
a `T` or `none` as a `T or none`, and `[]` as any list. Operands run in the order of their fields.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from attrs import field

from rulewright.checking.types import Type
from rulewright.diagnostics.source import Span
from rulewright.linking.model import PatchRef
from rulewright.trees import frozen


@frozen
class Typed:
    type: Type = field(kw_only=True)
    span: Span = field(kw_only=True, eq=False, repr=False)


@frozen
class Constant(Typed):
    """A number, fraction or flag; `none` is None."""

    value: int | Fraction | bool | None


@frozen
class Never(Typed):
    pass


@frozen
class Text(Typed):
    """Each expression prints as its type says: 12", 4+, D3+1."""

    parts: tuple[str | Expression, ...]


@frozen
class Variable:
    """`key` is `name`, unless that would hide another variable of the same declaration."""

    name: str
    key: str
    role: Literal["input", "step", "item"]  # an input may also be a table's key or a record's field
    span: Span = field(eq=False, repr=False)


@frozen
class Local(Typed):
    variable: Variable


@frozen
class SpecialInput(Typed):
    """An input of the special whose `amend`, `grants` or prose this stands in, settled by its stacking."""

    special: str
    name: str


@frozen
class ValueRef(Typed):
    name: str


@frozen
class Member(Typed):
    kind: str
    name: str


@frozen
class AllMembers(Typed):
    kind: str


@frozen
class RowRef(Typed):
    catalogue: str
    name: str


@frozen
class AllRows(Typed):
    catalogue: str


@frozen
class Dice(Typed):
    """Rolled here if its type is pool; left unrolled if it is amount. A D66's `sides` are `Digits`."""

    count: Expression
    sides: int | Expression


@frozen
class AmountSum(Typed):
    """Amounts added without being rolled. Its dice are rolled in the order written."""

    terms: tuple[Expression, ...]


@frozen
class Keep(Typed):
    """Part of a pool, or of a list of numbers; highest first."""

    pool: Expression
    action: Literal["keep", "drop"]
    end: Literal["highest", "lowest"]
    count: Expression


@frozen
class Sift(Typed):
    """`reroll` or `showing`. Only "between" has `last`. A bound may be `never`."""

    pool: Expression
    action: Literal["reroll", "showing"]
    form: Literal["exactly", "between", "at least", "below"]
    first: Expression
    last: Expression | None


Conversion = Literal[
    "total",  # pool -> number
    "dice",  # pool -> list of number, highest first
    "roll",  # amount -> number
    "amount",  # number -> amount
    "fraction",  # number -> fraction
    "finite",  # target -> number; fails on `never`
    "present",  # T or none -> T; fails on `none`
]


@frozen
class Convert(Typed):
    how: Conversion
    value: Expression


@frozen
class ConvertInside(Typed):
    """Converts each item of a list, or a `T or none` that is not none. `item` is `Convert`s of `variable`."""

    value: Expression
    variable: Variable
    item: Expression


@frozen
class Negate(Typed):
    value: Expression


@frozen
class Arithmetic(Typed):
    """Both operands are whole or both are fractions; `/` gives a fraction either way.

    Only an operand of `+`, or the left one of `-`, can be `never`.
    """

    operator: Literal["+", "-", "*", "/"]
    left: Expression
    right: Expression


@frozen
class ListOperation(Typed):
    """`-` takes away every item that is in `right`; specials by name."""

    operator: Literal["+", "-"]
    left: Expression
    right: Expression


@frozen
class Compare(Typed):
    """Operands have one type, but that whole numbers, `never` and fractions may meet. Pools are totals."""

    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expression
    right: Expression


@frozen
class Within(Typed):
    """`value in low..high`, with all three evaluated."""

    value: Expression
    low: Expression
    high: Expression


@frozen
class Contains(Typed):
    value: Expression
    items: Expression


@frozen
class Not(Typed):
    value: Expression


@frozen
class Logical(Typed):
    operator: Literal["and", "or"]
    left: Expression
    right: Expression


@frozen
class Has(Typed):
    bearer: Expression
    special: str


@frozen
class Sources(Typed):
    bearer: Expression
    special: str


@frozen
class Branch:
    condition: Expression
    value: Expression


@frozen
class Choice(Typed):
    """An `if` (one branch) or a `cases` block. With no `otherwise`, it fails when no branch holds."""

    branches: tuple[Branch, ...]
    otherwise: Expression | None


@frozen
class Times(Typed):
    count: Expression
    body: Expression


@frozen
class Until(Typed):
    """`value`, worked out afresh until `condition` holds with that try as `variable`."""

    value: Expression
    variable: Variable
    condition: Expression


@frozen
class Item(Typed):
    items: Expression  # always a list
    place: Expression  # from 1


@frozen
class Range(Typed):
    low: Expression
    high: Expression


@frozen
class List(Typed):
    items: tuple[Expression, ...]


@frozen
class Loop:
    variable: Variable
    items: Expression  # always a list
    condition: Expression | None


@frozen
class Comprehension(Typed):
    loops: tuple[Loop, ...]
    item: Expression


@frozen
class Argument:
    """Arguments stand in the order written, each with its input's name. Those left out take defaults."""

    name: str
    value: Expression


@frozen
class Call(Typed):
    rule: str
    arguments: tuple[Argument, ...]


@frozen
class Lookup(Typed):
    table: str
    keys: tuple[Expression, ...]


@frozen
class Make(Typed):
    """A record, effect or special, as its type says."""

    name: str
    arguments: tuple[Argument, ...]


@frozen
class SpecialName(Typed):
    """A special without the inputs that it needs. Stands only in a list that is taken away."""

    name: str


@frozen
class With(Typed):
    subject: Expression
    arguments: tuple[Argument, ...]


@frozen
class Field(Typed):
    subject: Expression
    name: str


BuiltInName = Literal[
    "sum",  # one list of whole numbers or fractions (a pool's sum is a `Convert`)
    "count",  # one pool or list; of a list of flags, the true ones
    "any",  # one list of flags; all of it is evaluated, dice too
    "all",
    "min",  # several numbers, one list or one pool
    "max",
    "clamp",
    "abs",
    "round_up",  # one fraction; towards +infinity
    "round_down",
    "distinct",
    "sorted",  # one list of numbers, members or texts
    "without",  # two lists of one type
    "draw",  # a number and a list; it takes dice
    "chance",  # these two take the odds of their argument and roll nothing
    "mean",
    "plural",  # of a number, a fraction or an unrolled amount; allowed in logic too
]


@frozen
class BuiltIn(Typed):
    name: BuiltInName
    arguments: tuple[Expression, ...]


@frozen
class Amended(Typed):
    """One `amend` around what a step, result, value, cell, field or default would otherwise be.

    They nest in order of precedence, and `usual` and `value` fit the node's type. It runs `bearer`,
    then `condition`, then `value`; where it does not apply it is `usual`. `usual` is None when a patch
    overwrites it outright, and `value` is then all that there is.

    A special whose first input is a kind applies once for each member that the bearer has it with,
    the kind's first member innermost.
    """

    usual: Expression | None
    special: str | None
    bearer: Expression | None  # given exactly when `special` is
    condition: Expression | None
    value: Expression
    patch: PatchRef | None  # the patch that wrote the line
    final: bool


@frozen
class Usual(Typed):
    """The `usual` of the nearest `Amended` whose `condition` or `value` holds this.

    It is evaluated at most once, and only if reached; with `again` it is evaluated afresh.
    """

    again: bool


@frozen
class Invalid(Typed):
    """Stands where an error was reported. Back ends are never given a book that has errors."""


Expression = (
    Constant
    | Never
    | Text
    | Local
    | SpecialInput
    | ValueRef
    | Member
    | AllMembers
    | RowRef
    | AllRows
    | Dice
    | AmountSum
    | Keep
    | Sift
    | Convert
    | ConvertInside
    | Negate
    | Arithmetic
    | ListOperation
    | Compare
    | Within
    | Contains
    | Not
    | Logical
    | Has
    | Sources
    | Choice
    | Times
    | Until
    | Item
    | Range
    | List
    | Comprehension
    | Call
    | Lookup
    | Make
    | SpecialName
    | With
    | Field
    | BuiltIn
    | Amended
    | Usual
    | Invalid
)
