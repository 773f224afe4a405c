"""Substitution in typed expressions, and the facts about them that the shortcuts rest on."""

from __future__ import annotations

from collections.abc import Mapping

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.checking.rewriting import with_children
from rulewright.checking.types import POOL, ListType, OptionalType, Type, Whole
from rulewright.python.amendments import applies_to_each_member

MANY = 2  # uses: more than one
_DEEPEST_CALL = 12  # a call that is nested deeper is taken to be able to fail


def is_lazy(type: Type) -> bool:
    """Whether the runtime keeps the odds of this type as a description, instead of listing the outcomes."""
    return type is POOL or isinstance(type, ListType)


def is_finite(type: Type) -> bool:
    return isinstance(type, Whole) and type.unit != "target"


def mentions_usual(node: e.Expression | None, again: bool) -> bool:
    return node is not None and any(
        isinstance(inner, e.Usual) and inner.again == again for inner in walk.descendants(node)
    )


class Facts:
    """Answers are kept by node, so asking about every node of a tree costs no more than one walk."""

    def __init__(self, declarations: Mapping[str, b.Declaration]) -> None:
        self.declarations = declarations
        # Each entry holds its node, or a new one could take its address.
        self._nodes: dict[int, tuple[e.Expression, frozenset[e.Variable], bool]] = {}
        self._failing: dict[str, bool] = {}
        self._depth = 0

    def forget_nodes(self) -> None:
        self._nodes.clear()

    def _about(self, node: e.Expression) -> tuple[e.Expression, frozenset[e.Variable], bool]:
        found = self._nodes.get(id(node))
        if found is None:
            free: frozenset[e.Variable] = frozenset([node.variable] if isinstance(node, e.Local) else ())
            rolls = self.rolls_itself(node)
            for child in walk.children(node):
                _, inner, inner_rolls = self._about(child)
                free = free | inner if free else inner
                rolls = rolls or inner_rolls
            if isinstance(node, e.Comprehension):
                free -= {loop.variable for loop in node.loops}
            elif isinstance(node, e.ConvertInside):
                free -= {node.variable}
            elif isinstance(node, e.BuiltIn) and node.name in ("chance", "mean"):
                rolls = False
            found = self._nodes[id(node)] = node, free, rolls
        return found

    def free(self, node: e.Expression | None) -> frozenset[e.Variable]:
        return frozenset() if node is None else self._about(node)[1]

    def rolls(self, node: e.Expression) -> bool:
        return self._about(node)[2]

    def rolls_itself(self, node: e.Expression) -> bool:
        match node:
            case e.Dice():
                return node.type is POOL
            case e.Convert(how="roll") | e.Sift(action="reroll"):
                return True
            case e.Call(rule=name) | e.Lookup(table=name):
                called = self.declarations[name]
                return isinstance(called, b.Rule | b.Table) and called.rolls
            case _:
                return False

    def substitute(self, node: e.Expression, values: Mapping[e.Variable, e.Expression]) -> e.Expression:
        if not any(variable in values for variable in self.free(node)):
            return node
        if isinstance(node, e.Local):
            return values[node.variable]
        return with_children(node, lambda child: self.substitute(child, values))

    def applies_by_member(self, layer: e.Amended) -> bool:
        """Whether it is of a special that applies once for each member of a kind."""
        special = self.declarations[layer.special] if layer.special else None
        return special is not None and applies_to_each_member(special)

    def uses(self, node: e.Expression | None, variable: e.Variable) -> int:
        """The most times that one evaluation can read a variable: 0, 1 or MANY."""
        if node is None or variable not in self.free(node):
            return 0

        def of(*parts: e.Expression | None) -> int:
            return sum(self.uses(part, variable) for part in parts)

        match node:
            case e.Local():
                count = 1
            case e.Choice(branches, otherwise):
                count, tests = 0, 0
                for branch in branches:
                    tests += of(branch.condition)
                    count = max(count, tests + of(branch.value))
                count = max(count, tests + of(otherwise))
            case e.Times():
                count = of(node.count) + MANY * of(node.body)
            case e.Comprehension() | e.ConvertInside():
                first, *repeated = walk.children(node)
                count = of(first) + MANY * of(*repeated)
            case e.BuiltIn(name="chance" | "mean"):
                count = MANY
            case e.Amended(usual, _, bearer, condition, value):
                inner, own = of(usual), of(value)
                if mentions_usual(condition, True) or mentions_usual(value, True):
                    inner *= MANY
                shared = mentions_usual(condition, False) or mentions_usual(value, False) or inner >= MANY
                count = MANY * of(bearer) + of(condition) + (inner + own if shared else max(inner, own))
                count += MANY * of(condition, value) if self.applies_by_member(node) else 0
            case _:
                count = of(*walk.children(node))
        return min(count, MANY)

    def is_safe(self, node: e.Expression) -> bool:
        """Whether it may be worked out sooner than it was written, or more often."""
        return not self.rolls(node) and not self.can_fail(node)

    def can_fail(self, root: e.Expression) -> bool:
        """False only if it surely cannot. The limits on size are no part of a rule, and are left aside."""
        return any(self._fails_itself(node) for node in walk.descendants(root))

    def _fails_itself(self, node: e.Expression) -> bool:
        match node:
            case e.Convert(how="finite" | "present") | e.Has() | e.Sources() | e.Lookup():
                return True
            case e.Amended(special=str()) | e.BuiltIn(name="chance" | "mean"):
                return True
            case e.Arithmetic(operator="/", right=right):
                divisor = right.value if isinstance(right, e.Convert) else right
                return not (isinstance(divisor, e.Constant) and divisor.value)
            case e.BuiltIn(name="min" | "max", arguments=(only,)):
                return not surely_has_dice(only)
            case e.Choice():
                return node.otherwise is None
            case e.Make(name, arguments):
                return self._arguments_can_fail(name, arguments)
            case e.With(_, arguments):
                return self._arguments_can_fail(getattr(node.type, "name", ""), arguments)
            case e.Call(name, arguments):
                return self._arguments_can_fail(name, arguments) or self._rule_can_fail(name)
            case _:
                return False

    def _arguments_can_fail(self, name: str, arguments: tuple[e.Argument, ...]) -> bool:
        given = {argument.name: argument.value for argument in arguments}
        for wanted in walk.inputs_of(self.declarations[name]):
            value = given.get(wanted.name, wanted.default)
            if value is not None and (
                may_not_fit(value, wanted.type) or (wanted.name not in given and self.can_fail(value))
            ):
                return True
        return False

    def _rule_can_fail(self, name: str) -> bool:
        if name not in self._failing:
            rule = self.declarations[name]
            if not isinstance(rule, b.Rule) or rule.result is None or self._depth > _DEEPEST_CALL:
                return True
            self._depth += 1
            self._failing[name] = (
                may_not_fit(rule.result, rule.result_type)
                or any(isinstance(line, b.Require) for line in walk.statements(rule.body))
                or any(self.can_fail(part) for part in walk.logic_of(rule))
            )
            self._depth -= 1
        return self._failing[name]


def may_not_fit(value: e.Expression, declared: Type) -> bool:
    """Whether a band, or a `never` where no target is wanted, can refuse the value."""
    given = value.type
    while isinstance(declared, ListType | OptionalType):
        declared = declared.item if isinstance(declared, ListType) else declared.inner
    while isinstance(given, ListType | OptionalType):
        given = given.item if isinstance(given, ListType) else given.inner
    if not isinstance(declared, Whole):
        return False
    if isinstance(value, e.Constant) and isinstance(value.value, int) and declared.low is not None:
        return value.value < declared.low or (declared.high is not None and value.value > declared.high)
    may_be_never = isinstance(given, Whole) and given.unit == "target"
    return declared.low is not None or (may_be_never and declared.unit != "target")


def surely_has_dice(pool: e.Expression) -> bool:
    match pool:
        case e.Dice(e.Constant(int(count))):
            return count > 0
        case e.Keep(inner, "keep", _, e.Constant(int(count))):
            return count > 0 and surely_has_dice(inner)
        case e.Sift(inner, "reroll"):
            return surely_has_dice(inner)
        case _:
            return False
