"""Dice and pools. A pool is a plain list, or only a total, wherever nothing more is needed of it."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from rulewright.checking import expressions as e
from rulewright.checking.walk import layers
from rulewright.python import printer as p
from rulewright.python.facts import whole_constant
from rulewright.python.printer import Code, Level
from rulewright.python.scope import Form
from rulewright.runtime.limits import MOST_SIDES

if TYPE_CHECKING:
    from rulewright.python.expressions import ExpressionWriter

_FEW = 4  # dice that are quicker to roll one by one
_FEW_THROWS = 2000
_ANY = 0  # the sides of `usual`, while those of its step are being found


class PoolWriter:
    def __init__(self, writer: ExpressionWriter) -> None:
        self.w = writer

    def form(self, node: e.Local | e.Usual) -> Form:
        if isinstance(node, e.Local):
            return self.w.forms.get(node.variable.key)
        return self.w.usual.form if self.w.usual else _ANY

    def sides(self, node: e.Expression) -> int | None:
        """The sides of its dice, if they are the same whatever happens."""
        if id(node) in self.w.known or self.w.traced:
            return None
        match node:
            case e.Dice():
                return node.sides
            case e.Keep() | e.Sift():
                return self.sides(node.pool)
            case e.Local() | e.Usual():
                form = self.form(node)
                return form if isinstance(form, int) else None
            case e.Choice(branches, otherwise):
                return self._shared([*(branch.value for branch in branches), otherwise])
            case _:
                return None

    def sides_of_step(self, node: e.Expression) -> int | None:
        first, amendments = layers(node)
        return self._shared([first, *(amendment.value for amendment in amendments)]) or None

    def _shared(self, nodes: list[e.Expression | None]) -> int | None:
        found = {self.sides(node) for node in nodes if node is not None} - {_ANY}
        return found.pop() if len(found) == 1 else None if found else _ANY

    def boxed(self, node: e.Dice | e.Keep | e.Sift | e.Local | e.Usual) -> Code:
        """As an `rt.Pool`."""
        sides = node.sides if isinstance(node, e.Dice) else self.sides(node)
        if sides:
            return p.call("rt.Pool", self.faces(node), p.number(sides))
        match node:
            case e.Keep(pool, action, end, count):
                return p.method(
                    self.w.code(pool), "keep", p.string(action), p.string(end), self.w.code(count)
                )
            case e.Sift(pool, action):
                roller = [p.atom(self.w.roller)] if action == "reroll" else []
                return p.method(self.w.code(pool), action, *roller, *self._limits(node))
            case _:
                return self.w.held_value(node)

    def faces(self, node: e.Expression) -> Code:
        """As a sequence of its dice, in any order."""
        if not (self.sides(node) or (isinstance(node, e.Dice) and id(node) not in self.w.known)):
            return p.suffixed(self.w.code(node), ".dice")
        match node:
            case e.Dice(count, sides):
                if single := self._one_by_one(node):
                    return p.listing("[", single, "]")
                return p.call(f"{self.w.roller}.pool", self.w.code(count), p.number(sides), self.w.place)
            case e.Keep():
                return self._kept(node)
            case e.Sift(pool, "reroll"):
                sides_code = p.number(self.sides(pool) or 0)
                return p.call(f"{self.w.roller}.reroll", self.faces(pool), sides_code, *self._limits(node))
            case e.Sift(pool):
                return self._showing(node)
            case e.Choice():
                return self.w.choice(node, self.faces)
            case _:
                return self.w.held_value(node)

    def total(self, node: e.Expression) -> Code:
        if id(node) in self.w.known:
            return p.call("int", self.w.code(node))
        match node:
            case e.Local() | e.Usual() if self.form(node) == "total":
                return self.w.held_value(node)
            case e.Dice() if single := self._one_by_one(node):
                return reduce(lambda left, right: p.binary(left, "+", right, Level.SUM), single)
            case e.Choice() if not self.w.traced:
                return self.w.choice(node, self.total)
            case e.Sift(e.Dice() as dice, "reroll") if self._is_one_die(dice) and self._can_test_inline(node):
                face, die = self.w.fresh("face"), self._die(dice.sides)
                return p.ternary(self._test(p.atom(f"({face} := {die.flat})"), node), die, p.atom(face))
            case e.Keep(e.Dice() as dice) if self.sides(node) and (few := self._total_of_few(node, dice)):
                return few
        if self.sides(node) or isinstance(node, e.Dice):
            return p.call("sum", self.faces(node))
        return p.call("int", self.w.code(node))

    def _total_of_few(self, node: e.Keep, dice: e.Dice) -> Code | None:
        rolled, kept = self._one_by_one(dice), whole_constant(node.count)
        if not rolled or kept is None or kept < 0 or dice.sides ** len(rolled) > _FEW_THROWS:
            return None
        highest = (node.end == "highest") == (node.action == "keep")
        kept = kept if node.action == "keep" else max(0, len(rolled) - kept)
        if kept == 1 and len(rolled) > 1:
            return p.call("max" if highest else "min", *rolled)
        return p.call("rt.sum_of_highest" if highest else "rt.sum_of_lowest", p.number(kept), *rolled)

    def count(self, node: e.Expression) -> Code:
        if (
            isinstance(node, e.Sift)
            and self.sides(node)
            and (node.action, node.form) == ("showing", "exactly")
        ):
            face = whole_constant(node.first)
            if face is not None:
                return p.method(self.faces(node.pool), "count", p.number(face))
        return p.call("len", self.faces(node))

    def _die(self, sides: int) -> Code:
        return p.atom(f"{self.w.roller}.d{sides}()" if sides in (3, 6) else f"{self.w.roller}.die({sides})")

    def _one_by_one(self, dice: e.Dice) -> list[Code]:
        count = whole_constant(dice.count) or 0
        few = count <= (1 if self.w.traced else _FEW) and dice.sides <= MOST_SIDES
        return [self._die(dice.sides)] * count if few else []

    def _is_one_die(self, dice: e.Dice) -> bool:
        return len(self._one_by_one(dice)) == 1 and not self.w.traced and not self.w.in_iterable

    def _kept(self, node: e.Keep) -> Code:
        order = [p.atom("reverse=True")] if node.end == "highest" else []
        ordered = p.call("sorted", self.faces(node.pool), *order)
        fixed = whole_constant(node.count)
        if fixed is not None and fixed > 0 and node.end == "highest":
            ends = f"[-{fixed}:]" if node.action == "keep" else f"[:-{fixed}]"
            return p.suffixed(p.call("sorted", self.faces(node.pool)), ends)
        count = (
            p.call("max", p.atom("0"), self.w.code(node.count)) if fixed is None else p.number(max(fixed, 0))
        )
        return p.suffixed(ordered, f"[:{count.flat}]" if node.action == "keep" else f"[{count.flat}:]")

    def _showing(self, node: e.Sift) -> Code:
        if not self._can_test_inline(node):
            return p.call("rt.faces_showing", self.faces(node.pool), *self._limits(node))
        face = p.atom(self.w.item_name("die"))
        with self.w.iterable():
            faces = p.at_least(Level.OR, self.faces(node.pool))
        parts = face, p.affix(f"for {face.flat} in ", faces), p.affix("if ", self._test(face, node))
        return p.group("[", p.chain(Level.LAMBDA, parts), "]")

    def _can_test_inline(self, node: e.Sift) -> bool:
        """Whether its limits may be worked out for each die, or not at all."""
        return all(self.w.is_plain(limit) for limit in (node.first, node.last) if limit is not None)

    def _test(self, face: Code, node: e.Sift) -> Code:
        first = self.w.code(node.first)
        if node.last is not None:
            return self.w.between(first, face, self.w.code(node.last))
        operator = {"exactly": "==", "at least": ">=", "below": "<"}[node.form]
        return p.binary(face, operator, first, Level.COMPARE)

    def _limits(self, node: e.Sift) -> list[Code]:
        """The lowest and the highest face that it picks; without the second, that face alone."""
        first = self.w.code(node.first)
        if node.last is not None:
            return [first, self.w.code(node.last)]
        if node.form == "exactly":
            return [first]
        if node.form == "at least":
            return [first, p.atom("NEVER")]
        fixed = whole_constant(node.first)
        below = p.binary(first, "-", p.atom("1"), Level.SUM) if fixed is None else p.number(fixed - 1)
        return [p.atom("1"), below]
