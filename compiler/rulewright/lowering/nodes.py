"""The lowered form. Parts run in the order of their fields, unless a node says otherwise.

`where` is the place that a failure names, such as `attack.hit`. A `cost` is the work to pay, towards the
limit on one roll, for each pass of a loop or as a function starts; 0 is free. A `line` is a key of the
function's script (see script.py). Only a trace takes notice of `line`s, `Note`s, `Judging` and `Tells`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, NamedTuple

from attrs import field

from rulewright.checking.types import Type
from rulewright.lowering.operations import Operation
from rulewright.runtime.values import Never
from rulewright.trees import frozen


class Variable(NamedTuple):
    """`key` tells it from every other variable of its definition. `name` is the author's."""

    name: str
    key: str


SELF = Variable("self", "self.")  # the record, effect or special rule that a `Shape`'s expressions are about


@frozen
class Note:
    """A trace says that a patch wrote what is being done, or that a special rule applies."""

    line: str
    application: Variable | None = None  # the special rule with its inputs; None for a patch
    overrules: bool = False  # the step's own words do not tell what was done
    adds: bool = False  # the patch added this statement, which by itself changes nothing


@frozen
class Judging:
    """A comparison or `showing` judges the dice behind one operand, if they turn out to be a single throw."""

    operand: int
    # Of the step that rolled them; "" if the operand does; None for an input, which may be the latest throw.
    line: str | None
    is_direct: bool  # no call stands between them and the test, which may then replace an earlier verdict
    is_final: bool  # no later test replaces its verdict


# Expressions


@frozen
class Typed:
    type: Type = field(kw_only=True)


@frozen
class Constant(Typed):
    value: int | Fraction | bool | str | Never | None


@frozen
class Local(Typed):
    variable: Variable


@frozen
class Global(Typed):
    """A value, or the name of a kind, catalogue or special rule; with `part`, a member or a row."""

    name: str
    part: str | None = None


@frozen
class Field(Typed):
    subject: Expression
    owner: str  # the record, effect or special rule that has the field
    name: str


@frozen
class Apply(Typed):
    """`rolls` and `fails` are about the operation in this place, and not its operands."""

    operation: Operation
    operands: tuple[Expression, ...]
    where: str = field(default="", eq=False)
    rolls: bool = False
    fails: bool = False
    judging: Judging | None = field(default=None, eq=False)


@frozen
class Logical(Typed):
    """`right` is worked out only if `left` does not settle it."""

    operator: Literal["and", "or"]
    left: Expression
    right: Expression


@frozen
class Branch:
    test: Expression
    value: Expression


@frozen
class Cases(Typed):
    """The value of the first branch whose test holds."""

    branches: tuple[Branch, ...]
    otherwise: Expression


@frozen
class Grid(Typed):
    """A table's plain answers, by their keys. There is an entry for whatever the keys can be."""

    table: str
    keys: tuple[Expression, ...]
    entries: tuple[tuple[tuple[Expression, ...], Expression], ...] = field(eq=False)


@frozen
class Fail(Typed):
    message: Expression
    where: str


@frozen
class Check(Typed):
    """`value`, or a failure that calls it `what` if it is outside the bands of `declared`, or is `never`."""

    value: Expression
    declared: Type
    what: str
    where: str


@frozen
class Argument:
    name: str
    value: Expression


@frozen
class Call(Typed):
    """Of a rule or table. Arguments are known to be allowed; those left out take their defaults."""

    name: str
    arguments: tuple[Argument, ...]
    rolls: bool


@frozen
class Make(Typed):
    """A record, effect or special rule. The fields left out are those of `base`, or else the defaults."""

    name: str
    base: Expression | None
    arguments: tuple[Argument, ...]


@frozen
class Times(Typed):
    """A list of `item`, worked out afresh `count` times."""

    count: Expression
    item: Expression
    cost: int
    where: str = field(eq=False)


@frozen
class Loop:
    variable: Variable
    items: Expression
    condition: Expression | None = None


@frozen
class For(Typed):
    """A list of `item`, for each pass of the loops, the last innermost."""

    loops: tuple[Loop, ...]
    item: Expression
    cost: int
    where: str = field(eq=False)


@frozen
class Until(Typed):
    """`value`, worked out afresh until `condition` holds with that try as `variable`.

    Each try that does not stand is paid for, and told in a trace. `runtime/tries.py` says when it gives up.
    """

    value: Expression
    variable: Variable
    condition: Expression
    cost: int
    where: str = field(eq=False)


@frozen
class IfPresent(Typed):
    """`none` if `value` is; else `then`, with the value as `variable`."""

    value: Expression
    variable: Variable
    then: Expression


@frozen
class Holder:
    """Binds `application` to a special rule with its inputs, if the bearer has it.

    With `each` it has an application for each member of a kind, and the first is the innermost.
    """

    bearer: Expression
    special: str
    application: Variable
    each: bool


@frozen
class Amend(Typed):
    """`value` if the holder has its special rule and `condition` holds; else `usual`.

    `usual` is worked out at most once, when it is first needed; with `usual_first`, before all else.
    """

    usual: Expression
    holder: Holder | None
    condition: Expression | None
    value: Expression
    usual_first: bool
    where: str = field(eq=False)


@frozen
class Usual(Typed):
    """The `usual` of the `Amend` whose `condition` or `value` holds this. `again` works it out afresh."""

    again: bool


@frozen
class Noted(Typed):
    """`value`, with notes in the trace: before it is worked out, or `after`."""

    value: Expression
    notes: tuple[Note, ...]
    after: bool = False


@frozen
class Statistic(Typed):
    """Of the exact odds of `value`. It rolls nothing, and stands only in questions."""

    name: Literal["chance", "mean"]
    value: Expression


Expression = (
    Constant
    | Local
    | Global
    | Field
    | Apply
    | Logical
    | Cases
    | Grid
    | Fail
    | Check
    | Call
    | Make
    | Times
    | For
    | Until
    | IfPresent
    | Amend
    | Usual
    | Noted
    | Statistic
)


# Statements. A trace gives their notes first, and names `where` if a player's own dice do not fit.


@frozen
class Set:
    """A step. A trace says its `line`, with all that was noted since the last statement under it."""

    variable: Variable
    value: Expression
    type: Type
    rebinds: bool
    line: str
    notes: tuple[Note, ...]
    where: str


@frozen
class Require:
    condition: Expression
    failure: Fail
    notes: tuple[Note, ...]
    where: str


@frozen
class Repeat:
    """`over` is a list of `item`s, or else a number of passes. `until` is tested before each pass.

    Afterwards the numbers in `limited`, which could double at each pass, must not have too many digits.
    """

    over: Expression
    item: Variable | None
    until: Expression | None
    body: tuple[Statement, ...]
    cost: int
    limited: tuple[Variable, ...]
    notes: tuple[Note, ...]
    where: str


Statement = Set | Require | Repeat


# Definitions. Only a function's body and result roll dice or speak in a trace.


@frozen
class Parameter:
    """`type` has its bands, which whoever gives the value must check."""

    variable: Variable
    type: Type
    default: Expression | None
    needs_budget: bool  # to work out the default

    @property
    def name(self) -> str:
        return self.variable.name


@frozen(kw_only=True)
class Defined:
    name: str
    title: str
    aliases: tuple[str, ...]  # former names that still mean it
    needs_budget: bool = False  # it can do so much work that the work must be counted


@frozen(kw_only=True)
class Value(Defined):
    value: Expression
    notes: tuple[Note, ...]


@frozen
class Part:
    """A member of a kind, or a row of a catalogue."""

    name: str
    title: str
    aliases: tuple[str, ...]


@frozen(kw_only=True)
class Kind(Defined):
    members: tuple[Part, ...]


@frozen(kw_only=True)
class Catalogue(Defined):
    record: str
    rows: tuple[Part, ...]
    values: tuple[tuple[str, Expression], ...]  # by row; each stands after the rows that it mentions


@frozen(kw_only=True)
class Shape(Defined):
    """A record, effect or special rule. Its expressions are about `SELF`."""

    role: Literal["record", "effect", "special"]
    parameters: tuple[Parameter, ...]
    can_hold_itself: bool  # so that each one must be measured as it is made
    sentence: Expression | None = None  # of an effect
    bearers: tuple[Expression, ...] = ()  # where a record's special rules come from
    grants: tuple[Expression, ...] = ()
    stacks_into: tuple[Expression, ...] = ()  # granted as well, by two sources or more
    # Of the first input; or if that is a kind, of the second, for each member. "first" keeps the earliest.
    stacks: Literal["highest", "lowest", "sum", "first"] = "highest"
    wording: tuple[str | int, ...] = ()  # a special rule's title, if it places its inputs, by their numbers


@frozen
class Tells:
    """Words for the report, worked out after a rule's result, which it knows as `result`.

    Nothing that it does is traced, and if it fails it says nothing.
    """

    result: Variable
    text: Expression


@frozen(kw_only=True)
class Function(Defined):
    """A rule or a table. `where` is the place of its result."""

    role: Literal["rule", "table"]
    parameters: tuple[Parameter, ...]
    result_type: Type
    notes: tuple[Note, ...]
    body: tuple[Statement, ...]
    result: Expression
    result_line: str | None  # None where the result needs no line of its own
    where: str
    rolls: bool
    cost: int
    operations: int  # an estimate of one call's work
    tells: tuple[Tells, ...] = ()


Definition = Value | Kind | Catalogue | Shape | Function
