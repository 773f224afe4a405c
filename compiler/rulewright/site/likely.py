"""Which fields of an input, and which special rules, a player is likeliest to want to change.

They are those that the rule's logic reads of that input, or that amend it for that input. The nearer
to the rule itself, and the more often the book's examples and catalogues give it, the likelier.
Likelier still are those that an author has picked for a calculator, above all for one which rolls the rule.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from rulewright.analysis.dice import rolls_dice
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.checking.paths import Path, field_at, fields_of
from rulewright.lowering.book import Lowered
from rulewright.storage.memory import digest

_MOST_KEPT = 24  # of each sort, for one input: more than any form shows
_ASKED = 4  # times as many mentions, for what a calculator asks
_FAR = 2  # calls away. What is further is no less likely.


class Use(NamedTuple):
    """A field of a record is read; or, where `holder` is `SPECIAL`, a special rule is asked after."""

    holder: t.Type
    name: str
    at: Path  # from an input to the record or bearer. Empty if the way was lost, as it is through a list.
    is_choice: bool = False

    def placed(self, at: Path) -> "Use":
        return self if at == self.at else Use(self.holder, self.name, at, self.is_choice)


# Where in the inputs a value comes from: one place, which is empty if that cannot be told; or, for a
# record that the rule makes, the origin of each record that it is given.
Origin = Path | dict[str, "Origin"]


class Likely:
    """`fingerprint` is of all that it draws on, beyond the logic that the function in question reaches."""

    def __init__(self, lowered: Lowered) -> None:
        book, memory = lowered.book, lowered.memory
        self._declarations, self._memory, self._code_memory = book.declarations, memory, lowered.code_memory
        self._uses: dict[str, dict[Use, int]] = {}  # each with how many calls away it is
        mentions = Counter(key for name in book.declarations for key in memory.fact(_given_in, name))
        for key in dict.fromkeys(_asked_in(book)):
            mentions[key] = max(1, mentions[key]) * _ASKED
        self._doublings = {key: count.bit_length() for key, count in mentions.items()}
        self._asked = dict(_asked_by_calculators(book))
        self.fingerprint = digest(self._doublings, self._asked)

    def asked(self, function: b.Rule | b.Table) -> Sequence[b.Ask]:
        """What a calculator has in view of the inputs that it hands to this rule as they are."""
        return self._asked.get(function.name, ())

    def uses(self, function: b.Rule | b.Table) -> list[Use]:
        """Likeliest first. One whose way was lost is put down to every input that it could be of."""
        inputs = walk.inputs_of(function)
        origins = _Origins(self._declarations, inputs)
        holding = cache(origins.holding)
        found = []
        for use, calls in self._uses_of(function.name).items():
            if use.at:
                found.append((use, calls))
            else:
                places = (holding(path, use.holder) for path in origins.inputs)
                found += [(use.placed(at), _FAR) for at in places if at]
        return list(dict.fromkeys(use for use, _ in sorted(found, key=self._remoteness)))

    def _remoteness(self, found: tuple[Use, int]) -> int:
        """Each call adds 1, as does a long way to it, and each doubling of its mentions takes 1 away.

        A choice among a kind's members adds 1 too: it mostly comes with the row that is picked.
        """
        use, calls = found
        return calls + use.is_choice + max(len(use.at), _FAR) - self._doublings.get((use.holder, use.name), 0)

    def _uses_of(self, name: str) -> dict[Use, int]:
        """Callees first, without recursion: a chain of calls may be long."""
        pending, key = [name], ("uses", self.fingerprint)
        while pending:
            function = self._declarations[pending[-1]]
            if function.name not in self._uses:
                callees = self._memory.fact(_callees, function.name) - self._uses.keys()
                if callees and not self._code_memory.has(key, function.name):
                    pending += sorted(callees)
                    continue
                work = partial(self._likeliest, function)
                self._uses[function.name] = self._code_memory.get(key, function.name, work)
            pending.pop()
        return self._uses[name]

    def _likeliest(self, function: b.Declaration) -> dict[Use, int]:
        kept: dict[Use, int] = {}
        counts = Counter[tuple[Path, bool]]()
        for use, calls in sorted(dict.fromkeys(self._found(function)), key=self._remoteness):
            sort = use.at[:1], use.holder is t.SPECIAL
            if use not in kept and counts[sort] < _MOST_KEPT:
                kept[use] = calls
                counts[sort] += 1
        return kept

    def _found(self, function: b.Declaration) -> Iterator[tuple[Use, int]]:
        origins = _Origins(self._declarations, walk.inputs_of(function))
        for line in walk.statements(function.body) if isinstance(function, b.Rule) else ():
            if isinstance(line, b.Step) and _is_record(line.type):
                origins.places.setdefault(line.variable.name, origins.of(line.value))
        for node in walk.descendants(*walk.logic_of(function)):
            match node:
                case e.Field(subject, name) if _is_simple(node.type):
                    is_choice = isinstance(t.present(node.type), t.KindType)
                    uses = [(Use(t.present(subject.type), name, (), is_choice), origins.of(subject), 0)]
                case e.Has(bearer, special) | e.Amended(bearer=bearer, special=special) if bearer and special:
                    uses = [(Use(t.SPECIAL, special, ()), origins.of(bearer), 0)]
                case e.Call(rule, arguments):
                    given = {it.name: origins.of(it.value) for it in arguments if _is_record(it.value.type)}
                    uses = [
                        (use, _within(given, use.at) if use.at else (), min(calls + 1, _FAR))
                        for use, calls in self._uses_of(rule).items()
                    ]
                case _:
                    continue
            for use, origin, calls in uses:
                for at in _places(origin, use.holder is t.SPECIAL):
                    yield use.placed(at), calls


def _callees(function: b.Declaration) -> set[str]:
    return {it.rule for it in walk.descendants(*walk.logic_of(function)) if isinstance(it, e.Call)}


def _within(origin: Origin, fields: Path) -> Origin:
    """A field that a record is not given has its default, and so comes from nowhere."""
    if isinstance(origin, tuple):
        return origin and (*origin, *fields)
    return _within(origin.get(fields[0], {}), fields[1:]) if fields else origin


def _places(origin: Origin, is_bearer: bool) -> Iterator[Path]:
    """A record that the rule makes has its own simple fields, but the special rules of what it is made of."""
    if isinstance(origin, tuple):
        yield origin[:1] if is_bearer else origin
    elif is_bearer:
        for inner in origin.values():
            yield from _places(inner, is_bearer)


def _asked_in(book: b.Book) -> Iterator[tuple[t.Type, str]]:
    """Each field, and each special rule, that a calculator has in view."""
    for rule in book.declarations.values():
        for ask in rule.about.calculator.asks if rule.about.calculator else ():
            if ask.special:
                yield t.SPECIAL, ask.special
            elif holder := field_at(walk.inputs_of(rule), ask.path[:-1], book.declarations):
                yield t.present(holder.type), ask.path[-1]


def _asked_by_calculators(book: b.Book) -> Iterator[tuple[str, list[b.Ask]]]:
    for rule in book.declarations.values():
        if isinstance(rule, b.Rule) and (calculator := rule.about.calculator):
            for call in walk.descendants(*walk.logic_of(rule)):
                if isinstance(call, e.Call) and rolls_dice(call, book.declarations):
                    handed = {
                        it.value.variable.name: it.name
                        for it in call.arguments
                        if isinstance(it.value, e.Local)
                    }
                    asks = [it for it in calculator.asks if it.path[0] in handed]
                    yield (
                        call.rule,
                        [b.Ask((handed[it.path[0]], *it.path[1:]), special=it.special) for it in asks],
                    )


def _given_in(declaration: b.Declaration) -> list[tuple[t.Type, str]]:
    """Each field, and each special rule, that an example, a `show` or a row gives."""
    roots = [it.question for it in declaration.about.examples]
    roots += [it.question for it in declaration.about.shows]
    roots += walk.logic_of(declaration) if isinstance(declaration, b.Catalogue) else ()
    given: list[tuple[t.Type, str]] = []
    for node in walk.descendants(*roots):
        if isinstance(node, e.Make) and node.type is t.SPECIAL:
            given.append((t.SPECIAL, node.name))
        elif isinstance(node, e.Make | e.With):
            given += [(node.type, it.name) for it in node.arguments]
    return given


class _Origins:
    def __init__(self, declarations: Mapping[str, b.Declaration], inputs: tuple[b.Input, ...]) -> None:
        self._declarations, self._inputs = declarations, inputs
        self.inputs: list[Path] = [(it.name,) for it in inputs if _is_record(it.type)]
        self.places: dict[str, Origin] = {path[0]: path for path in self.inputs}

    def of(self, node: e.Expression) -> Origin:
        match node:
            case e.Local(variable):
                return self.places.get(variable.name, ())
            case e.Field(subject, name):
                return _within(self.of(subject), (name,))
            case e.Make(_, arguments) if _is_record(node.type):
                return {it.name: self.of(it.value) for it in arguments if _is_record(it.value.type)}
            case e.Convert(value=inner) | e.With(subject=inner):
                return self.of(inner)
            case e.Amended(usual=usual) if usual:
                return self.of(usual)
            case e.Choice() if _is_record(node.type):
                return next(self._among_parts(node), ())
            case e.Call() if _is_record(node.type):
                # `shooter_in(unit)` gives a Model, so it is taken for the unit's own.
                return next(filter(None, (self.holding(it, node.type) for it in self._among_parts(node))), ())
            case _:
                return ()

    def _among_parts(self, node: e.Expression) -> Iterator[Origin]:
        return filter(None, (self.of(it) for it in walk.children(node) if _is_record(it.type)))

    def holding(self, path: Origin, type: t.Type) -> Path:
        """The path, or else the first field there, that holds this record."""
        if isinstance(path, dict):
            return next(filter(None, (self.holding(it, type) for it in path.values())), ())
        field = field_at(self._inputs, path, self._declarations)
        if field is None:
            return ()
        if type is t.SPECIAL or t.present(field.type) == t.present(type):
            return path
        fields = fields_of(field.type, self._declarations)
        holds = (it for it in fields if it.type == t.present(type))
        return next(((*path, it.name) for it in holds), ())


def _is_record(type: t.Type) -> bool:
    return isinstance(t.present(type), t.RecordType)


def _is_simple(type: t.Type) -> bool:
    """One small control can set it."""
    type = t.present(type)
    return isinstance(type, t.Whole | t.Fractional | t.KindType) or type in (t.FLAG, t.AMOUNT)
