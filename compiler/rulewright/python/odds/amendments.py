"""An amended step that rolls dice: each amendment is a function that calls the one inside it.

def as_written() -> exact.Weights[bool]: ...

if poisoned not in attacker._specials:
    return as_written()
return exact.YES if hit_roll == 6 else as_written()
"""

from __future__ import annotations

from itertools import pairwise

from attrs import evolve

from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.rewriting import with_children
from rulewright.python import printer as p
from rulewright.python.facts import mentions_of_usual
from rulewright.python.odds.distributions import DistributionWriter, exact, function_of, method
from rulewright.python.printer import Block, Code, Level, Statement
from rulewright.python.scope import Usual


def amended_odds(d: DistributionWriter, node: e.Amended) -> list[Statement]:
    """Statements that return the distribution."""
    return _Layers(d, node.type).write(node)


class _Layers:
    def __init__(self, d: DistributionWriter, type: t.Type) -> None:
        self.d, self.w, self.flow = d, d.w, d.flow
        self.type = type
        self.value_type = d.w.names.annotation(type)
        self.odds_type = f"exact.Weights[{self.value_type}]"

    def write(self, node: e.Amended) -> list[Statement]:
        w, random = self.w, self.flow.is_random
        layers: list[e.Amended] = []
        first: e.Expression | None = node
        while isinstance(first, e.Amended) and random(first):
            layers.append(first)
            first = first.usual
        lines: list[Statement] = []
        inside, rolls = "", False
        if first is not None:
            inside, rolls = w.fresh("as_written"), random(first)
            body: list[Statement] = (
                self.d.returned(first) if rolls else [p.affix("return ", self.d.value(first))]
            )
            lines += self.function(inside, self.odds_type if rolls else self.value_type, body, layers[-1])
        for outer, layer in reversed(list(pairwise(layers))):
            body = self.layer(layer, inside, rolls)
            inside, rolls = w.fresh(f"with_{layer.special or 'patch'}"), True
            lines += self.function(inside, self.odds_type, body, outer)
        return [*lines, *self.layer(node, inside, rolls)]

    def function(self, name: str, returns: str, body: list[Statement], caller: e.Amended) -> list[Statement]:
        """It is worked out only once, or else each amendment could double the work of those inside it."""
        parts = [part for part in (caller.bearer, caller.condition, caller.value) if part is not None]
        often = sum(mentions_of_usual(*parts)) > 1 or any(map(self.flow.is_random, parts))
        return [*(["@rt.once"] if often else []), Block(f"def {name}() -> {returns}", body), ""]

    def layer(self, layer: e.Amended, inside: str, rolls: bool) -> list[Statement]:
        """`inside` gives what the amendment stands around: its odds if it `rolls`, or else its value."""
        w = self.w
        if layer.special is None or layer.bearer is None:
            return self.applied(layer, inside, rolls)
        unchanged = p.call(inside) if rolls else exact("certain", p.call(inside))
        special, held = p.atom(w.names.public(layer.special)), w.fresh("specials")
        if self.flow.is_random(layer.bearer):
            bearer = self.flow.local(self.flow.fresh("bearer", layer.bearer.type))
            function, name = w.fresh(f"for_{layer.special}"), w.local(bearer.variable)
            head = f"def {function}({name}: {w.names.annotation(bearer.type)}) -> {self.odds_type}"
            body = self.layer(evolve(layer, bearer=bearer), inside, rolls)
            return [
                Block(head, body),
                "",
                p.affix("return ", method(self.d.odds(layer.bearer), "then", p.atom(function))),
            ]
        self.d.prepare(layer.bearer)
        specials = w.held(layer.bearer)
        if self.flow.facts.applies_by_member(layer):
            return self.for_each_member(
                layer, p.method(specials, "each", special), function_of([], unchanged)
            )
        lines: list[Statement] = []
        if not w.is_plain(layer.bearer):
            lines.append(p.affix(f"{held} = ", specials))
            specials = p.atom(held)
        w.special_code[layer.special] = f"{specials.flat}[{special.flat}]"
        lacks = p.binary(special, "not in", specials, Level.COMPARE)
        return [
            *lines,
            Block(p.affix("if ", lacks), [p.affix("return ", unchanged)]),
            *self.applied(layer, inside, rolls),
        ]

    def for_each_member(self, layer: e.Amended, applications: Code, inside: Code) -> list[Statement]:
        assert layer.special is not None
        w = self.w
        function, again = w.fresh(f"apply_{layer.special}"), w.fresh("inside")
        name = w.special_code[layer.special] = w.fresh(f"each_{layer.special}")
        parameters = [f"{name}: {w.names.public(layer.special)}", f"{again}: Callable[[], {self.odds_type}]"]
        head = p.listing(f"def {function}(", map(p.atom, parameters), f") -> {self.odds_type}")
        layered = p.call("rt.layered", applications, p.atom(function), inside)
        return [Block(head, self.applied(layer, again, True)), "", p.affix("return ", layered)]

    def applied(self, layer: e.Amended, inside: str, rolls: bool) -> list[Statement]:
        """Where the bearer has the special: the condition, then the new value or else the usual one."""
        value, w = layer.value, self.w
        if layer.condition is not None:
            usual = e.Usual(False, type=self.type, span=layer.span)
            value = e.Choice((e.Branch(layer.condition, value),), usual, type=self.type, span=layer.span)
        if not rolls:
            w.usual = Usual(p.call(inside), p.call(inside))
            return self.d.returned(value)
        afresh = self.roller("again", inside)
        rolled_once = self.roller("usual", inside)
        plain = _with_usual(value, rolled_once, afresh)
        if self.flow.facts.uses(plain, rolled_once.variable) <= 1:
            return self.d.returned(plain)
        function, name = w.fresh("with_usual"), w.fresh("usual")
        w.usual = Usual(p.call(name), p.call(name))
        head = f"def {function}({name}: Callable[[], {self.value_type}]) -> {self.odds_type}"
        body = self.d.returned(_with_usual(value, None, afresh))
        return [Block(head, body), "", p.affix("return ", exact("once", p.atom(inside), p.atom(function)))]

    def roller(self, stem: str, function: str) -> e.Local:
        variable = self.flow.fresh(stem, self.type)
        self.flow.held.add(variable)
        self.d.rollers[variable] = function
        return self.flow.local(variable)


def _with_usual(node: e.Expression, usual: e.Expression | None, again: e.Expression) -> e.Expression:
    if isinstance(node, e.Usual):
        return again if node.again else usual or node
    if mentions_of_usual(node) == (0, 0):
        return node
    return with_children(node, lambda child: _with_usual(child, usual, again))
