"""Typed expressions -> Python expressions, whose parts run in the order that the language promises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import assert_never

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import inputs_of
from rulewright.python import facts, tracing
from rulewright.python import printer as p
from rulewright.python.amendments import amended_expression
from rulewright.python.built_ins import arithmetic, built_in, comparison
from rulewright.python.checks import check_call
from rulewright.python.context import Context
from rulewright.python.lists import ListWriter
from rulewright.python.names import unit_of
from rulewright.python.pools import PoolWriter
from rulewright.python.printer import Code, Level
from rulewright.python.scope import Form, Scope
from rulewright.python.work import is_sizeable
from rulewright.runtime.limits import MOST_DICE


class ExpressionWriter(Scope):
    """Writes the expressions of one function."""

    def __init__(self, context: Context, where: str = "", *, traced: bool = False) -> None:
        super().__init__(context, where, traced=traced)
        self.pools = PoolWriter(self)
        self.lists = ListWriter(self)
        self._items: dict[str, str] = {}
        self._present: tuple[e.Expression, ...] = ()

    def text(self, node: e.Expression) -> str:
        return self.code(node).flat

    def code(self, node: e.Expression) -> Code:
        if id(node) in self.known:
            return p.atom(self.known[id(node)])
        names, declarations = self.names, self.context.declarations
        match node:
            case e.Local() | e.Usual():
                return self.pools.boxed(node) if self.pools.form(node) else self.held_value(node)
            case e.Constant():
                return _constant(node)
            case e.Field(subject):
                assert isinstance(subject.type, t.RecordType)
                field = names.part(declarations[subject.type.name], node.name)
                return p.suffixed(self.code(subject), f".{field}")
            case e.Convert():
                return self._convert(node)
            case e.Arithmetic():
                return arithmetic(self, node)
            case e.Compare():
                return comparison(self, node)
            case e.Logical(operator, left, right):
                level = Level.AND if operator == "and" else Level.OR
                first = self.code(left)
                with self.given(left, holds=operator == "and"):
                    return p.binary(first, operator, self.code(right), level)
            case e.Not(value):
                return p.negated(self.code(value))
            case e.Negate(value):
                return p.affix("-", p.at_least(Level.ATOM, self.code(value)), level=Level.SIGN)
            case e.Choice():
                return self.choice(node, self.code)
            case e.BuiltIn():
                return built_in(self, node)
            case e.Call(rule, arguments):
                return self._call(rule, self.arguments(declarations[rule], arguments))
            case e.Lookup(table, keys):
                return self._call(table, self.keys(declarations[table], keys))
            case e.Make():
                return self._make(node)
            case e.With(subject, arguments):
                assert isinstance(subject.type, t.RecordType)
                record = declarations[subject.type.name]
                return p.method(self.code(subject), "_with", *self.arguments(record, arguments, named=True))
            case e.Never():
                return p.atom("NEVER")
            case e.Text():
                return self._text(node)
            case e.SpecialInput(special, name):
                return p.atom(f"{self.special_code[special]}.{names.part(declarations[special], name)}")
            case e.ValueRef(name):
                return tracing.patched_value(self, p.atom(names.public(name)), declarations[name])
            case e.SpecialName(name):
                return p.atom(names.public(name))
            case e.Member(kind, name):
                return p.atom(f"{names.public(kind)}.{names.part(declarations[kind], name)}")
            case e.RowRef(catalogue, name):
                owner = "self" if catalogue == self.own_catalogue else names.public(catalogue)
                row = p.atom(f"{owner}.{names.part(declarations[catalogue], name)}")
                return tracing.patched_row(self, row, declarations[catalogue], name)
            case e.AllMembers(name) | e.AllRows(name):
                return p.call("tuple", p.atom(names.public(name)))
            case e.Dice() if node.type is t.AMOUNT:
                return self._amount(node)
            case e.AmountSum():
                return self._amount(node)
            case e.Dice() | e.Keep() | e.Sift():
                return self.pools.boxed(node)
            case e.Within(value, low, high):
                if self.is_plain(low) and self.is_plain(high):
                    return self.between(self.code(low), self.code(value), self.code(high))
                return p.call("rt.between", self.code(value), self.code(low), self.code(high))
            case e.Contains(value, items):
                return p.binary(self.code(value), "in", self.lists.sequence(items), Level.COMPARE)
            case e.Has(bearer, special):
                return p.binary(p.atom(names.public(special)), "in", self.held(bearer), Level.COMPARE)
            case e.Sources(bearer, special):
                return p.method(self.held(bearer), "sources", p.atom(names.public(special)))
            case e.List() | e.Range() | e.Times() | e.Comprehension() | e.ListOperation() | e.ConvertInside():
                return self.lists.code(node)
            case e.Amended():
                return amended_expression(self, node)
            case e.Invalid():
                raise ValueError("A book that has errors cannot be compiled.")
            case _:
                assert_never(node)

    def in_form(self, node: e.Expression, form: Form) -> Code:
        if form is None:
            return self.code(node)
        return self.pools.total(node) if form == "total" else self.pools.faces(node)

    def held_value(self, node: e.Expression) -> Code:
        """A local or `usual`, in whatever form it is held."""
        if isinstance(node, e.Local):
            return p.atom(self.local(node.variable))
        assert isinstance(node, e.Usual) and self.usual is not None
        return self.usual.again if node.again else self.usual.usual

    def is_plain(self, node: e.Expression) -> bool:
        """Whether it is as good as a name: free to mention twice, out of turn, or not at all."""
        if id(node) in self.known:
            return True
        if isinstance(node, e.Field):
            return self.is_plain(node.subject)
        if isinstance(node, e.ValueRef | e.RowRef):
            return not self.traced
        return isinstance(node, e.Constant | e.Never | e.Local | e.SpecialInput | e.Member)

    def item_name(self, stem: str) -> str:
        """A name for the item of a comprehension that holds no other."""
        if stem not in self._items:
            self._items[stem] = self.fresh(stem)
        return self._items[stem]

    @contextmanager
    def iterable(self) -> Iterator[None]:
        before, self.in_iterable = self.in_iterable, True
        yield
        self.in_iterable = before

    def between(self, low: Code, value: Code, high: Code) -> Code:
        low, value, high = (p.at_least(Level.SUM, part) for part in (low, value, high))
        return p.chain(Level.COMPARE, (low, p.affix("<= ", value), p.affix("<= ", high)))

    def choice(self, node: e.Choice, write: Callable[[e.Expression], Code]) -> Code:
        branches, otherwise = self.cases(node, write)
        found = otherwise or p.call("rt.fail", self.no_case())
        for test, value in reversed(branches):
            found = p.ternary(test, value, found)
        return found

    def cases(
        self, node: e.Choice, write: Callable[[e.Expression], Code]
    ) -> tuple[list[tuple[Code, Code]], Code | None]:
        """Each test with its value, then what is left. A choice after `else` is taken as more cases."""
        branches = []
        rest: e.Expression | None = node
        with ExitStack() as failed:
            while isinstance(rest, e.Choice) and (rest is node or id(rest) not in self.known):
                for branch in rest.branches:
                    test = self.code(branch.condition)
                    with self.given(branch.condition, holds=True):
                        branches.append((test, write(branch.value)))
                    failed.enter_context(self.given(branch.condition, holds=False))
                rest = rest.otherwise
            return branches, None if rest is None else write(rest)

    @contextmanager
    def given(self, test: e.Expression, holds: bool) -> Iterator[None]:
        """Inside, what the test has shown not to be `none` needs no check."""
        before = self._present
        self._present = before + facts.shown_present(test, holds)
        yield
        self._present = before

    def held(self, bearer: e.Expression) -> Code:
        """The special rules that a bearer has."""
        if isinstance(bearer.type, t.RecordType):
            return p.suffixed(self.code(bearer), "._specials")
        return p.call("rt.specials_of", self.code(bearer))

    def shown(self, code: Code, type: t.Type) -> Code:
        """Something whose `str` is the value as the rulebook prints it."""
        if type in (t.NUMBER, t.TEXT, t.AMOUNT, t.POOL) or isinstance(type, t.KindType):
            return code
        unit = unit_of(type)
        return p.call("rt.show", code, *([p.string(unit)] if unit else []))

    # Failures

    def no_case(self) -> Code:
        return p.call("rt.no_case", self.place)

    def failure(self, require: b.Require) -> Code:
        from rulewright.english import plain

        if require.message is not None:
            return p.call("rt.RuleError", self.code(require.message), self.place)
        wanted = plain(self.context.english.phrase(require.condition))
        return p.call("rt.RuleError", p.string(f"This rule requires that {wanted}."), self.place)

    def checked(self, node: e.Expression, declared: t.Type, what: str) -> Code:
        """With a check of its bands, unless it cannot fail."""
        if isinstance(node, e.Convert) and node.how == "finite" and id(node) not in self.known:
            node = node.value  # the check refuses `never` too, and names the input
        elif self.fits(node, declared):
            return self.code(node)
        return check_call(self.names, self.code(node), declared, self.where, what)

    def fits(self, node: e.Expression, declared: t.Type) -> bool:
        if not facts.has_band(declared):
            return True
        if isinstance(node, e.Local) and self.declared.get(node.variable.key) == declared:
            return True
        if facts.declared_type(node, self.context) == declared or node.type is t.NONE:
            return True
        if isinstance(node, e.List) and isinstance(declared, t.ListType):
            return all(self.fits(item, declared.item) for item in node.items)
        if isinstance(declared, t.OptionalType) and not isinstance(node.type, t.OptionalType):
            return self.fits(node, declared.inner)
        if not isinstance(declared, t.Whole):
            return False
        (low, high), (least, most) = facts.band_of(declared), facts.bounds(node, self.context, self.bounds)
        return low <= least and most <= high

    # Calls

    def arguments(
        self, declaration: b.Declaration, arguments: Sequence[e.Argument], named: bool = False
    ) -> list[Code]:
        """In the order written: by position as far as that is the order of the inputs."""
        found = []
        for input, argument in zip(inputs_of(declaration), arguments, strict=False):
            named = named or input.name != argument.name
            declared = self.context.input(declaration.name, argument.name).type
            code = self.checked(argument.value, declared, f"`{argument.name}` of `{declaration.name}`")
            keyword = self.names.parameter(declaration, argument.name)
            found.append(p.affix(f"{keyword}=", code) if named else code)
        return found

    def keys(self, table: b.Declaration, keys: Sequence[e.Expression]) -> list[Code]:
        given = zip(inputs_of(table), keys, strict=True)
        return self.arguments(table, [e.Argument(input.name, key) for input, key in given])

    def cell_test(self, table: b.Table, cell: b.Cell) -> Code:
        """Whether the table's keys pick this cell."""
        from rulewright.python.tables import cell_test

        return cell_test(self, table, cell)

    def _call(self, name: str, arguments: list[Code]) -> Code:
        called = self.context.declarations[name]
        assert isinstance(called, b.Rule | b.Table)
        roller = [p.atom(self.roller)] if called.rolls or self.traced else []
        return p.call(self.names.private(name), *roller, *arguments)

    def _make(self, node: e.Make) -> Code:
        declaration = self.context.declarations[node.name]
        is_record = isinstance(declaration, b.Record)
        short = len(node.arguments) == len(inputs_of(declaration)) <= 2 and not self.at_module_level
        arguments = self.arguments(declaration, node.arguments, named=is_record and not short)
        maker = self.names.public(node.name) if self.at_module_level else self.names.private(node.name)
        return p.call(maker, *arguments)

    # The rest

    def _convert(self, node: e.Convert) -> Code:
        value = node.value
        match node.how:
            case "total":
                return self.pools.total(value)
            case "dice":
                return p.call("tuple", self.lists.sequence(node))
            case "roll":
                return p.method(self.code(value), "roll", p.atom(self.roller))
            case "amount":
                return p.call("rt.Amount", self.code(value))
            case "fraction":
                return p.call("Fraction", self.code(value))
            case "finite":
                if isinstance(value, e.Constant):
                    return self.code(value)
                return p.call("rt.finite", self.code(value), self.place)
            case "present":
                if value in self._present and not self.known:
                    return self.code(value)
                return p.call("rt.present", self.code(value), self.place)
            case _:
                assert_never(node.how)

    def _amount(self, node: e.Dice | e.AmountSum) -> Code:
        terms = node.terms if isinstance(node, e.AmountSum) else (node,)
        written = [None if id(term) in self.known else _written_amount(term) for term in terms]
        counts = [facts.whole_constant(term.count) or 0 for term in terms if isinstance(term, e.Dice)]
        if all(written) and sum(counts) <= MOST_DICE:
            text = "+".join(term or "" for term in written).replace("+-", "-")
            return p.call("rt.Amount" if self.at_module_level else "rt.amount", p.string(text))
        if isinstance(node, e.Dice):
            dice = p.listing("dice=[(", [self.code(node.count), p.number(node.sides)], ")]")
            return p.call("rt.Amount", dice)
        return p.call("rt.add_amounts", *map(self.code, terms), p.affix("where=", self.place))

    def _text(self, node: e.Text) -> Code:
        parts = [
            part if isinstance(part, str) else self.shown(self.code(part), part.type) for part in node.parts
        ]
        text = p.template(parts)
        grows = any(
            not isinstance(part, str) and is_sizeable(part.type)
            for part in node.parts
            if not (isinstance(part, e.BuiltIn) and all(map(_is_fixed_text, part.arguments[1:] or [part])))
        )
        return p.call("rt.short", text, self.place) if grows else text


def _is_fixed_text(node: e.Expression) -> bool:
    return isinstance(node, e.Text) and all(isinstance(part, str) for part in node.parts)


def _constant(node: e.Constant) -> Code:
    value = node.value
    if value is None or isinstance(value, bool):
        return p.atom(repr(value))
    if isinstance(value, int) and not isinstance(node.type, t.Fractional):
        return p.number(value)
    ratio = Fraction(value)
    below = [p.number(ratio.denominator)] if ratio.denominator > 1 else []
    return p.call("Fraction", p.number(ratio.numerator), *below)


def _written_amount(term: e.Expression) -> str | None:
    if isinstance(term, e.Dice):
        count = facts.whole_constant(term.count)
        if count is None or not 0 < count < 10**9 or term.sides >= 10**9:
            return None
        return f"{count if count > 1 else ''}D{term.sides}"
    number = facts.whole_constant(term.value) if isinstance(term, e.Convert) else None
    return str(number) if number is not None and abs(number) < 10**18 else None
