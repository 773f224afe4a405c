"""A book's lowered form. A declaration is lowered when first asked for, so a question stays cheap."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, NamedTuple, assert_never

from rulewright.analysis.dependencies import Dependencies, classes_in, needs_of
from rulewright.analysis.facts import Facts
from rulewright.analysis.work import MOST_CHARGED, Load, Work
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.coercion import innermost
from rulewright.checking.walk import inputs_of, layers, logic_of
from rulewright.lowering import nodes as n
from rulewright.lowering.code_memory import CodeMemory
from rulewright.lowering.expressions import ExpressionLowering, Topic
from rulewright.lowering.functions import RuleLowering, TableLowering
from rulewright.naming.addresses import permanent_link
from rulewright.remembering import BookMemory

if TYPE_CHECKING:
    from rulewright.english import English
    from rulewright.runtime.traces import Saying


class Question(NamedTuple):
    value: n.Expression
    variables: dict[str, n.Variable]  # its free variables, by the keys of the typed ones
    topics: dict[str, Topic]


class Lowered:
    """All of a book's back ends share one."""

    def __init__(self, book: b.Book, memory: BookMemory | None = None, base: Lowered | None = None) -> None:
        """`base` is that of the extended book, and lowers whatever this one leaves unchanged."""
        self.book = book
        self._base = base
        self.memory = memory or BookMemory(book)
        self.dependencies = Dependencies(book.declarations, partial(self.memory.fact, needs_of))
        self.work = Work(self.dependencies, self._load)
        self.facts = Facts(self.function, lambda name: self.work.of(name).depth)
        self.code_memory: CodeMemory = CodeMemory(self, base.code_memory if base else None)
        self._definitions: dict[str, n.Definition | None] = {}
        self._topics: dict[str, dict[str, Topic]] = {}

    def _load(self, name: str, estimate: Callable[[], Load]) -> Load:
        if self._base and self.memory.works_as_in_base(name):
            return self._base.work.of(name)
        return self.memory.by_logic(("load", name), [name], estimate)

    def definition(self, name: str) -> n.Definition | None:
        """None for a rule that is prose alone."""
        if name not in self._definitions:
            if self._base and self.memory.is_as_in_base(name):
                self._definitions[name] = self._base.definition(name)
                self._topics[name] = self._base._topics.get(name, {})
            else:
                self._definitions[name] = self._lower(self.book.declarations[name])
        return self._definitions[name]

    def definitions(self) -> list[n.Definition]:
        """All of them, each after those that it needs."""
        return [found for name in self.defined_names if (found := self.definition(name))]

    @cached_property
    def defined_names(self) -> list[str]:
        """Those of `definitions`, without lowering any."""
        declarations = self.book.declarations
        key = "order", list(declarations)
        names = self.memory.by_logic(key, declarations, lambda: self.dependencies.in_order(declarations))
        return [name for name in names if not _is_prose(declarations[name])]

    @cached_property
    def function_names(self) -> list[str]:
        """Those of `functions`, without lowering any."""
        declarations = self.book.declarations.values()
        return [it.name for it in declarations if isinstance(it, b.Rule | b.Table) and not _is_prose(it)]

    def function(self, name: str) -> n.Function:
        found = self.definition(name)
        assert isinstance(found, n.Function)
        return found

    def functions(self) -> list[n.Function]:
        """In reading order."""
        return list(map(self.function, self.function_names))

    def question(self, node: e.Expression) -> Question:
        """A failure in the question itself has no place: whoever asked knows it better."""
        x = self._lowering("")
        x.speaks, x.limits_numbers = True, False
        return Question(x.lower(node), x.free, x.topics)

    def script(self, of: str | Question, worded: bool = True) -> dict[str, Saying]:
        """The words for the lines of a function or question."""
        from rulewright.lowering.script import said_of, script

        if isinstance(of, Question):
            return script(self._english, None, of.topics)

        def written() -> tuple[str, dict[str, Saying]]:
            owner = self.book.declarations[self.function(of).name]
            assert isinstance(owner, b.Rule | b.Table)
            said: list[str] = []
            if worded and isinstance(owner, b.Rule):
                said = self.memory.by_own_logic("said", of, partial(said_of, self._english, owner))
            return self.book.name, script(self._english, owner, self._topics[of], said)

        written_for, sayings = self.code_memory.get(("script", worded), of, written)
        if written_for != self.book.name:  # it serves this book too, but for its links
            for line, saying in sayings.items():
                if saying.link and saying.link == permanent_link(written_for, saying.name):
                    sayings[line] = saying._replace(link=permanent_link(self.book.name, saying.name))
        return sayings

    @cached_property
    def _english(self) -> English:
        from rulewright.english import English  # slow to import, and most questions need none

        return English(self.book)

    def _phrase(self, condition: e.Expression) -> str:
        from rulewright.english import plain

        return plain(self._english.phrase(condition))

    def _lowering(self, where: str) -> ExpressionLowering:
        return ExpressionLowering(self.book, self.work, self.facts, where)

    def aliases(self, declaration: b.Declaration) -> tuple[str, ...]:
        names = dict.fromkeys(declaration.former_names)
        return tuple(name for name in names if self.book.aliases.get(name) == declaration.name)

    def _lower(self, declaration: b.Declaration) -> n.Definition | None:
        name, title, aliases = declaration.name, declaration.title, self.aliases(declaration)
        x = self._lowering(name)
        match declaration:
            case b.Value(value=value):
                return n.Value(
                    name=name,
                    title=title,
                    aliases=aliases,
                    value=x.checked(value, value.type, "The default"),
                    notes=x.notes(layer.patch for layer in layers(value)[1]),
                    needs_budget=self.work.needs_budget(value),
                )
            case b.Kind():
                return n.Kind(name=name, title=title, aliases=aliases, members=_parts(declaration.members))
            case b.Catalogue():
                rows, values = {row.name: row for row in declaration.rows}, []
                for row in declaration.build_order or rows:
                    x.where = f"{name}.{row}"
                    values.append((row, x.lower(rows[row].value)))
                return n.Catalogue(
                    name=name,
                    title=title,
                    aliases=aliases,
                    record=declaration.record,
                    rows=_parts(declaration.rows),
                    values=tuple(values),
                    needs_budget=self.work.needs_budget(*logic_of(declaration)),
                )
            case b.Record() | b.Effect() | b.Special():
                return self._shape(x, declaration)
            case b.Rule() | b.Table():
                return None if _is_prose(declaration) else self._function(x, declaration)
            case _:
                assert_never(declaration)

    def _parameters(self, x: ExpressionLowering, declaration: b.Declaration) -> tuple[n.Parameter, ...]:
        found = []
        for input in inputs_of(declaration):
            own, node = self._lowering(f"{declaration.name}.{input.name}"), input.default
            default = own.checked(node, input.type, "The default") if node else None
            needs_budget = node is not None and self.work.needs_budget(node)
            found.append(n.Parameter(x.admit(input), input.type, default, needs_budget))
        return tuple(found)

    def _shape(self, x: ExpressionLowering, declaration: b.Record | b.Effect | b.Special) -> n.Shape:
        parameters, x.own = self._parameters(x, declaration), declaration.name
        role: Literal["record", "effect", "special"] = "record"
        sentence, bearers = None, list[n.Expression]()
        special = declaration if isinstance(declaration, b.Special) else None
        if isinstance(declaration, b.Effect):
            role, sentence = "effect", declaration.sentence
        elif isinstance(declaration, b.Record):
            for field in declaration.fields:
                if t.present(field.type) in (t.SPECIALS, t.SPECIAL):
                    bearers.append(x.lower(e.Local(field.variable, type=field.type, span=declaration.span)))
            # A `specials` field counts once, even if `carries` names it too.
            bearers += [bearer for bearer in map(x.lower, declaration.carries) if bearer not in bearers]
        return n.Shape(
            name=declaration.name,
            title=declaration.title,
            aliases=self.aliases(declaration),
            role="special" if special else role,
            parameters=parameters,
            can_hold_itself=self._can_hold_itself(declaration),
            needs_budget=sentence is not None and self.work.needs_budget(sentence),
            sentence=x.optional(sentence),
            bearers=tuple(bearers),
            grants=tuple(map(x.lower, special.grants if special else ())),
            stacks_into=tuple(map(x.lower, special.stacks_into if special else ())),
            stacks=special.stacks if special else "highest",
            wording=special.wording if special else (),
        )

    def _can_hold_itself(self, declaration: b.Declaration) -> bool:
        """An effect may take effects, and so be wrapped in itself pass after pass. A record never can."""
        if isinstance(declaration, b.Record):
            return False
        own = t.EFFECT if isinstance(declaration, b.Effect) else t.SPECIAL
        reached = [declaration.name]
        for name in reached:
            for input in inputs_of(self.book.declarations[name]):
                if innermost(input.type) is own:
                    return True
                reached += [held for held in classes_in(input.type) if held not in reached]
        return False

    def _function(self, x: ExpressionLowering, declaration: b.Rule | b.Table) -> n.Function:
        parameters, load = self._parameters(x, declaration), self.work.of(declaration.name)
        x.speaks, self._topics[declaration.name] = True, x.topics
        notes, line, tells = x.notes([declaration.origin.patch]), None, tuple[n.Tells, ...]()
        if isinstance(declaration, b.Rule):
            assert declaration.result is not None
            rule = RuleLowering(x, declaration, self._phrase)
            body, result = rule.block(declaration.body), rule.result(declaration.result)
            line = None if isinstance(declaration.result, e.Local) else x.line("result", declaration)
            tells = tuple(map(rule.tells, declaration.tells))
        else:
            x.topics.update({key.name: key for key in declaration.keys})
            body, result = (), TableLowering(x, declaration).result()
        return n.Function(
            name=declaration.name,
            title=declaration.title,
            aliases=self.aliases(declaration),
            role="rule" if isinstance(declaration, b.Rule) else "table",
            parameters=parameters,
            result_type=declaration.result_type,
            notes=notes,
            body=body,
            result=result,
            result_line=line,
            where=x.where,
            rolls=declaration.rolls,
            cost=MOST_CHARGED if load.pays else 0,
            operations=load.operations,
            tells=tells,
            needs_budget=load.needs_budget,
        )


def _is_prose(declaration: b.Declaration) -> bool:
    return isinstance(declaration, b.Rule) and declaration.result is None


def _parts(parts: Iterable[b.KindMember | b.Row]) -> tuple[n.Part, ...]:
    parts = list(parts)
    taken = {part.name for part in parts}
    return tuple(
        n.Part(part.name, part.title, tuple(name for name in part.former_names if name not in taken))
        for part in parts
    )
