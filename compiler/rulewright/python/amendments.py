"""A step and its amendments -> statements.

The chain is built from the inside out, and each amendment takes the plainest shape that rolls the right
dice in the right order:

    x = usual            if applies:          def usual_x(): ...
    if applies:              x = value        if applies:
        x = x + 1        else:                    x = D6 + usual_x()
                             x = usual        else:
                                                  x = usual_x()

What is inside is never written out twice unless it is one short expression, so the code grows in step
with the number of amendments.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrs import evolve

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import descendants, layers, rolls_dice
from rulewright.python import printer as p
from rulewright.python import tracing
from rulewright.python.facts import first_event, is_harmless, mentions_of_usual
from rulewright.python.printer import Block, Code, Level, Statement
from rulewright.python.scope import Form, Usual
from rulewright.python.work import MOST_CHARGED

if TYPE_CHECKING:
    from rulewright.python.expressions import ExpressionWriter

_SHORT = 100  # characters of an expression that may be written twice
_ONE_LINE = 75  # characters of a choice that still fits beside its name
_DEEPEST = 3  # `else` within `else`
_MOST_BRANCHES = 60  # Python's own compiler recurses once for each `elif`
_FEW_AMENDMENTS = 3
_FREE_REROLLS = 4


def is_worth_statements(cases: list[tuple[Code, Code]], otherwise: Code | None) -> bool:
    """Rather than `a if test else b`."""
    test, value = cases[0]
    return len(cases) > 1 or otherwise is None or len(test.flat + value.flat + otherwise.flat) > _ONE_LINE


def branches(w: ExpressionWriter, name: str, node: e.Expression, form: Form) -> list[Statement]:
    """Sets a name, with `if` and `elif` where the value is a choice."""

    def put(value: Code) -> Code:
        return p.affix(f"{name} = ", value)

    if not isinstance(node, e.Choice):
        return [put(w.in_form(node, form))]
    cases, otherwise = w.cases(node, lambda value: w.in_form(value, form))
    if otherwise is not None and not is_worth_statements(cases, otherwise):
        return [put(p.ternary(*cases[0], otherwise))]
    last = put(otherwise) if otherwise else p.affix("raise ", w.no_case())
    if len(cases) > _MOST_BRANCHES:
        tests = [Block(p.affix("if ", test), [put(value), "break"]) for test, value in cases]
        return [Block("while True", [*tests, last, "break"])]
    found = [
        Block(p.affix("elif " if index else "if ", test), [put(value)])
        for index, (test, value) in enumerate(cases)
    ]
    return [*found, Block("else", [last])]


def assignment(
    w: ExpressionWriter, name: str, node: e.Expression, type: t.Type, form: Form = None
) -> list[Statement]:
    """Statements that give `name` its first value."""
    return _Chain(w, name, type, form).write(node)


def amended_expression(w: ExpressionWriter, node: e.Amended) -> Code:
    """An amended cell, field, default or value, where only an expression can stand."""
    first, amendments = layers(node)
    simple = len(amendments) <= _FEW_AMENDMENTS and not any(layer.special for layer in amendments)
    overwritten = first is None and len(amendments) == 1
    if not overwritten and not (simple and not rolls_dice(node, w.context.declarations)):
        function = w.names.fresh("amended") if w.at_module_level else w.fresh("amended")
        result = w.fresh("value")
        body = [*assignment(w, result, node, node.type), f"return {result}"]
        w.prelude += [Block(f"def {function}() -> {w.names.annotation(node.type)}", body), ""]
        return p.call(function)
    outer = w.usual
    found = w.code(first) if first else p.atom("None")
    for layer in amendments:
        w.usual = Usual(found, found)
        value = tracing.patched(w, w.code(layer.value), [layer.patch])
        found = p.ternary(w.code(layer.condition), value, found) if layer.condition else value
    w.usual = outer
    return found


def applies_to_each_member(special: b.Declaration) -> bool:
    inputs = special.inputs if isinstance(special, b.Special) else ()
    return bool(inputs) and isinstance(inputs[0].type, t.KindType)


class _Chain:
    def __init__(self, w: ExpressionWriter, name: str, type: t.Type, form: Form) -> None:
        self.w = w
        self.name = name
        self.form = form
        self.annotation = w.names.annotation(type)
        if form is not None:
            self.annotation = "int" if form == "total" else "Sequence[int]"
        # Python's type checker would take a narrower type from the first value.
        self.declares = not isinstance(type, t.KindType | t.RecordType) and self.annotation not in _INFERRED
        self.functions: list[Statement] = []
        self.lines: list[Statement] = []  # they set `name` to what is inside the amendment in hand
        self.expression: Code | None = None  # the same, if it is one expression
        self.function: str | None = None  # the same, if it is one call
        self.harmless = True
        self.depth = 0
        self.rerolls = 0

    def write(self, node: e.Expression) -> list[Statement]:
        w, outer = self.w, self.w.usual
        first, amendments = layers(node)
        if first is not None:
            self.lines = branches(w, self.name, first, self.form)
            if isinstance(self.lines[0], Code):
                self.expression = self.lines[0].items[0]
            self.harmless = bool(amendments) and not w.traced and is_harmless(first, w.context)
        for layer in amendments:
            self._wrap(_shortened(layer, w))
        w.usual = outer
        return [*self.functions, *self._declared()]

    def _set(self, code: Code) -> Code:
        return p.affix(f"{self.name} = ", code)

    def _declared(self) -> list[Statement]:
        if not self.declares:
            return self.lines
        for index, line in enumerate(self.lines):
            if isinstance(line, Code) and line.before == f"{self.name} = ":
                declared = p.affix(f"{self.name}: {self.annotation} = ", line.items[0])
                return [*self.lines[:index], declared, *self.lines[index + 1 :]]
            if not isinstance(line, str):
                break
        return [f"{self.name}: {self.annotation}", *self.lines]

    def _as_function(self) -> str:
        """Moves what is inside into a function of its own."""
        if self.function is None:
            self.function = self.w.fresh(f"usual_{self.name.lstrip('_')}")
            body = self._returning()
            if self.rerolls > _FREE_REROLLS:  # each `again` may double the work
                body.insert(0, p.call("rt.spend", p.number(MOST_CHARGED), self.w.place))
            self._define(Block(f"def {self.function}() -> {self.annotation}", body))
            self.expression = p.call(self.function)
            self.lines, self.depth = [self._set(self.expression)], 0
        return self.function

    def _define(self, function: Block) -> None:
        self.functions = [*(self.functions or [""]), function, ""]

    def _returning(self) -> list[Statement]:
        if len(self.lines) == 1 and isinstance(self.lines[0], Code):
            return [p.affix("return ", self.lines[0].items[0])]
        return [*self._declared(), f"return {self.name}"]

    def _as_expression(self) -> Code:
        if self.expression is None or len(self.expression.flat) > _SHORT or ":=" in self.expression.flat:
            return p.call(self._as_function())
        return self.expression

    def _wrap(self, layer: e.Amended) -> None:
        w, context = self.w, self.w.context
        usuals, agains = mentions_of_usual(layer.condition, layer.value)
        parts = [part for part in (layer.bearer, layer.condition, layer.value) if part is not None]
        harmless = not w.traced and all(is_harmless(part, context) for part in parts)
        leads = next((event for part in parts if (event := first_event(part, context)) != "nothing"), None)
        if layer.special and applies_to_each_member(context.declarations[layer.special]):
            if (self.harmless and harmless) or (leads == "usual" and not agains):
                self.lines += self._for_each_member(layer)
            else:
                self.lines = self._layered(layer)
        elif layer.usual is None or (not usuals + agains and len(parts) == 1):
            self.lines, self.depth = self._effect(layer), 0
        elif self.harmless or leads == "usual":
            held = p.atom(self.name)
            w.usual = Usual(held, self._as_expression() if agains and not self.harmless else held, self.form)
            self.lines += self._if(layer, [])
        elif not usuals + agains:
            if self.depth >= _DEEPEST or len(self.lines) > _MOST_BRANCHES:
                self._as_function()
            self.lines = self._if(layer, self.lines)
        else:
            self.lines = self._lazily(layer, usuals)
        self.expression = self.function = None
        self.harmless = self.harmless and harmless
        self.rerolls += agains

    def _lazily(self, layer: e.Amended, usuals: int) -> list[Statement]:
        lines: list[Statement] = []
        if usuals > 1 or mentions_of_usual(layer.condition)[0]:
            function, once = self._as_function(), self.w.fresh("usual")
            lines.append(f"{once} = rt.once({function})")
            usual, again = p.call(once), p.call(function)
        else:
            usual = again = self._as_expression()
        self.w.usual = Usual(usual, again, self.form)
        return [*lines, *self._if(layer, [self._set(usual)])]

    def _effect(self, layer: e.Amended) -> list[Statement]:
        """What it does where it applies."""
        return [*tracing.acts(self.w, layer), *branches(self.w, self.name, layer.value, self.form)]

    def _if(self, layer: e.Amended, otherwise: list[Statement]) -> list[Statement]:
        w = self.w
        lines: list[Statement] = []
        tests = []
        if layer.special and layer.bearer:
            held, special = w.held(layer.bearer), w.names.public(layer.special)
            if not w.is_plain(layer.bearer):
                name = w.fresh("specials")
                lines.append(p.affix(f"{name} = ", held))
                held = p.atom(name)
            w.special_code[layer.special] = f"{held.flat}[{special}]"
            tests.append(p.binary(p.atom(special), "in", held, Level.COMPARE))
        if layer.condition:
            tests.append(w.code(layer.condition))
        if not tests:
            return self._effect(layer)
        test = tests[0] if len(tests) == 1 else p.binary(tests[0], "and", tests[1], Level.AND)
        return [*lines, Block(p.affix("if ", test), self._effect(layer)), *self._else(otherwise)]

    def _else(self, lines: list[Statement]) -> list[Statement]:
        heads = [line.head if isinstance(line, Block) else "" for line in lines]
        words = [head.before if isinstance(head, Code) else head for head in heads]
        if words[:1] == ["if "] and all(word in ("elif ", "else") for word in words[1:]):
            first, head = lines[0], heads[0]
            assert isinstance(first, Block) and isinstance(head, Code)
            return [Block(p.affix("elif ", head.items[0]), first.body), *lines[1:]]
        self.depth += bool(lines)
        return [Block("else", lines)] if lines else []

    def _applications(self, layer: e.Amended) -> tuple[str, Code]:
        """A name for one application of the special, and all of them."""
        assert layer.special and layer.bearer
        name = self.w.special_code[layer.special] = self.w.fresh(f"each_{layer.special}")
        return name, p.method(self.w.held(layer.bearer), "each", p.atom(self.w.names.public(layer.special)))

    def _for_each_member(self, layer: e.Amended) -> list[Statement]:
        name, applications = self._applications(layer)
        parts = descendants(layer.value, *([layer.condition] if layer.condition else []))
        if not self.w.traced and not any(isinstance(part, e.SpecialInput) for part in parts):
            name = "_"
        self.w.usual = Usual(p.atom(self.name), p.atom(self.name), self.form)
        return [Block(p.affix(f"for {name} in ", applications), self._if(evolve(layer, bearer=None), []))]

    def _layered(self, layer: e.Amended) -> list[Statement]:
        w, inside = self.w, self._as_function()
        name, applications = self._applications(layer)
        function, again, usual = w.fresh(f"amend_{self.name.lstrip('_')}"), w.fresh("again"), w.fresh("usual")
        w.usual = Usual(p.call(usual), p.call(again), self.form)
        self.lines = self._if(evolve(layer, bearer=None), [self._set(p.call(usual))])
        needed = layer.condition or mentions_of_usual(layer.value)[0]
        body = [p.call("rt.spend", p.number(MOST_CHARGED), w.place), *self._returning()]
        special = w.names.public(layer.special or "")
        parameters = p.atom(f"{name}: {special}"), p.atom(f"{again}: Callable[[], {self.annotation}]")
        head = p.listing(f"def {function}(", parameters, f") -> {self.annotation}")
        self._define(Block(head, [f"{usual} = rt.once({again})", *body] if needed else body))
        return [self._set(p.call("rt.layered", applications, p.atom(function), p.atom(inside)))]


_INFERRED = frozenset(["int", "bool", "str", "Fraction", "rt.Pool", "rt.Amount"])


def _shortened(layer: e.Amended, w: ExpressionWriter) -> e.Amended:
    """`test or usual` is `true` when `test` holds, and no amendment at all when it does not. And the like."""
    match layer.value:
        case e.Logical(operator, test, e.Usual(False)):
            value: e.Expression = e.Constant(operator == "or", type=t.FLAG, span=test.span)
            test = test if operator == "or" else e.Not(test, type=t.FLAG, span=test.span)
        case e.Choice((e.Branch(test, value),), e.Usual(False)):
            pass
        case _:
            return layer
    # A trace must name a special that rolled dice, even if they came to nothing.
    if mentions_of_usual(test) != (0, 0) or (w.traced and rolls_dice(test, w.context.declarations)):
        return layer
    if layer.condition is not None:
        test = e.Logical("and", layer.condition, test, type=t.FLAG, span=test.span)
    w.unshortened[id(value)] = layer
    return evolve(layer, condition=test, value=value)
