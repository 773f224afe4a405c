"""A stage of a plan -> the Python loops that run its lines in every state, and gather what comes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from rulewright.lowering import nodes as n
from rulewright.python import printer as p
from rulewright.python.odds import records
from rulewright.python.odds import stages as s
from rulewright.python.odds.distributions import exact, odds_type
from rulewright.python.odds.lines import Guard, Hold, Let, Read, Return, binds
from rulewright.python.odds.writer import REMEMBERED, FunctionWriter
from rulewright.python.printer import Assign, Block, Code, Statement

Lines = Sequence[Let | Hold | Guard | Read]


def _for(outcome: Code, weight: str, states: Code) -> Code:
    weight = f", {weight}" if weight else ""
    if len(outcome.flat) > len(states.flat):
        return p.affix("for ", outcome, f"{weight} in {states.flat}")
    return p.affix(f"for {outcome.flat}{weight} in ", states)


class StageWriter:
    def __init__(self, function: FunctionWriter, stage: s.Stage, places: n.Variable | None) -> None:
        """With `places`, it tallies by the numbers that they give. See `number_states`."""
        self.f, self.w, self.flow = function, function.w, function.flow
        self.stage, self.places = stage, places
        self.wanted = frozenset(stage.target.variables).union(*map(self.flow.reads, stage.lines))
        self.draws = [
            line for line in stage.lines if isinstance(line, Let | Read) and s.draws(line, self.flow)
        ]
        bound = [variable.name for line in stage.lines for variable in binds(line)]
        self.stem = bound[-1] if bound else "live"

    def written(self) -> list[Statement]:
        stage, f = self.stage, self.f
        f.read |= self.wanted
        if self.places is not None:
            return self._tallied()
        match stage:
            case s.Stage(
                (s.States(tupled=False) as source,), (Let(only, value, where),), s.States((kept,), False)
            ) if kept == only:
                return [f.define(stage.target, f"{self.stem}_odds", f.of_one(source, Return(value, where)))]
            case s.Stage((left, right), ()) if self.wanted == {*left.variables, *right.variables}:
                if left in f.recurring and right in f.recurring:
                    return self._shared(REMEMBERED)
                return self._found(self._product(left, right))
            case s.Stage(sources, (*above, Let(made, value) as last), s.States((kept,), False)) if (
                kept == made
            ):
                if self.draws == [last] and records.comes_in_rows(value, self.flow):
                    return self._mixed(above, last)
                if records.is_row(value, self.flow) and last not in self.draws:
                    if not self.draws and len(sources) == 1:
                        is_shared = sources[0] in f.recurring and not self._fixed()
                        return self._shared(REMEMBERED) if is_shared else self._listed(above, last)
                    if len(self.draws) == 1 and not s.has_few_values(self.draws[0], self.flow):
                        return self._listed_for_each_state(above, last)
            case s.Stage((source,), _, _, True) if source in f.recurring and not self.draws:
                return self._shared("@exact.remembered_as_one")
        return self._tallied()

    def _shared(self, memo: str) -> list[Statement]:
        """By a memoised function, as many of a loop's passes draw the same rows and do the same with them."""
        f, stage = self.f, self.stage
        fixed = self._fixed()
        given = {source: n.Variable("rows", f"rows of {source.variables}") for source in stage.sources}
        f.unit.sources.update({variable: f.recurring[source] for source, variable in given.items()})

        def write(inner: FunctionWriter) -> list[Statement]:
            inner.states.update({source: inner.d.name(variable) for source, variable in given.items()})
            return inner.answered(StageWriter(inner, stage, None).written(), stage.target)

        outcome = f.recurring[stage.target] = f.outcome_type(stage.target)
        name = f.helper(self.stem, [*given.values(), *fixed], odds_type(outcome), write, memo)
        sources = [p.atom(f.states[source]) for source in stage.sources]
        return self._found(p.call(name, *sources, *f.arguments(fixed)))

    def _fixed(self) -> list[n.Variable]:
        """What it reads that is the same in every state."""
        varying = [*(each.variables for each in self.stage.sources), *map(binds, self.stage.lines)]
        return self.flow.in_order(self.wanted.difference(*varying))

    def _found(self, odds: Code) -> list[Statement]:
        return [self.f.define(self.stage.target, f"after_{self.stem}", odds)]

    def _totals(self) -> list[str]:
        return [f"{self.f.states[source]}.total" for source in self.stage.sources]

    def _each_state(self) -> Code:
        first, *others = self.stage.sources
        pattern, states = self.f.outcome(first, self.wanted), exact("states", p.atom(self.f.states[first]))
        for other in others:
            pattern = p.tuple_of([pattern, self.f.outcome(other, self.wanted)])
            states = exact("crossed", states, p.atom(self.f.states[other]))
        return _for(pattern, self.f.name("weight"), states)

    def _draw(self, line: Let | Read) -> tuple[s.States, Statement]:
        drawn = s.States(binds(line), isinstance(line, Read))
        code = self.f.draw(line, in_loop=True)
        return drawn, self.f.define(drawn, self.f.odds_stem(line), code, self.f.drawn_type(line))

    def _plain(self, lines: Lines) -> list[Statement]:
        return [self.f.line(line) for line in lines if not isinstance(line, Read)]

    def _around(self, states: Sequence[s.States], lines: Lines) -> AbstractContextManager[list[Statement]]:
        """While `lines` are written, for a loop over `states`."""
        varying = [variable for each in states for variable in each.variables]
        return self.w.in_loop(self.flow.read_from_above(lines).difference(varying))

    # Records, as rows of fields

    def _rows(self, source: s.States, lines: Lines, last: Let) -> tuple[list[Statement], list[Code]]:
        """A loop that lists a row for each outcome; and the class, that distribution and the rows."""
        rows, odds = self.w.fresh("rows"), p.atom(self.f.states[source])
        head = _for(self.f.outcome(source, self.wanted), "", exact("outcomes", odds))
        with self._around([source], [*lines, last]) as hoisted:
            body = self._plain(lines)
            self.f.where = last.where
            body.append(p.call(f"{rows}.append", records.row(self.w, last.value, self.flow)))
        start = [Assign(rows, p.atom("[]"), "list[exact.Row]"), *hoisted]
        return [*start, Block(head, body)], [records.class_of(last.value, self.flow), odds, p.atom(rows)]

    def _listed(self, lines: Lines, last: Let) -> list[Statement]:
        loop, listed = self._rows(self.stage.sources[0], lines, last)
        return [*loop, *self._found(exact("one_for_each", *listed))]

    def _listed_for_each_state(self, lines: Lines, last: Let) -> list[Statement]:
        at, parts, head = lines.index(self.draws[0]), self.w.fresh("parts"), self._each_state()
        body, (drawn, draw) = self._plain(lines[:at]), self._draw(self.draws[0])
        loop, listed = self._rows(drawn, lines[at + 1 :], last)
        body += [draw, *loop, exact("add_part", p.atom(parts), *listed, p.atom(self.f.name("weight")))]
        return self._of_parts(parts, [Block(head, body)], last)

    def _mixed(self, lines: Lines, last: Let) -> list[Statement]:
        parts, head = self.w.fresh("parts"), self._each_state()
        with self._around(self.stage.sources, self.stage.lines) as hoisted:
            body, (drawn, draw) = self._plain(lines), self._draw(last)
        body += [draw, f"{parts}.append(({self.f.states[drawn]}, {self.f.name('weight')}))"]
        return self._of_parts(parts, [*hoisted, Block(head, body)], last)

    def _of_parts(self, parts: str, loop: list[Statement], last: Let) -> list[Statement]:
        kind, total = records.class_of(last.value, self.flow), p.atom(" * ".join(self._totals()))
        start = Assign(parts, p.atom("[]"), f"list[tuple[exact.Weights[{kind.flat}], int]]")
        return [start, *loop, *self._found(exact("mix_records", kind, p.atom(parts), total))]

    # Anything else

    def _product(self, left: s.States, right: s.States) -> Code:
        """Of two distributions that are kept whole, so that no two pairs of states merge."""
        f = self.f
        first, second = p.atom(f.states[left]), p.atom(f.states[right])
        outer = _for(f.outcome(left), "", exact("to_cross", first, second))
        inner = _for(f.outcome(right), "", p.suffixed(second, ".weights"))
        rows = p.atom(f"[{f.outcome(self.stage.target).flat} {outer.flat} {inner.flat}]")
        return exact("one_for_each_pair", first, second, rows)

    def _tallied(self) -> list[Statement]:
        w, target = self.w, self.stage.target
        tally = w.fresh(f"{self.stem}_tally")
        outcome = "object" if self.places else self.f.outcome_type(target)
        # The last draw pays as it goes, unless it is so small that the one above can pay for it.
        ends_small = bool(self.draws) and s.has_few_values(self.draws[-1], self.flow)
        payer = len(self.draws) - (2 if ends_small else 1)
        places = self.f.d.name(self.places) if self.places else ""
        scaled = w.fresh("scaled") if places and ends_small else ""
        scales = [w.fresh("scale") for _ in self.draws[: -1 if scaled else None]]
        start: list[Statement] = [Assign(tally, p.atom("{}"), f"dict[{outcome}, int]")]
        start += [Assign(scale, exact("Scale", p.atom(tally))) for scale in scales]
        place_of = w.fresh("place_of") if places else ""
        start += [f"{place_of} = {places}.known.get"] if places else []
        start += [f"{scaled} = {places}.scaled.get"] if scaled else []

        def scaled_outcomes(odds: str) -> Code:
            return p.atom(f"{scaled}({odds}) or {places}.scale({odds}, {tally})")

        with self._around(self.stage.sources, self.stage.lines) as hoisted:
            head, (body, inside, weight) = (
                self._each_state(),
                self._in_each_state(scales, payer, scaled_outcomes),
            )
        inside += self._counted(tally, weight, place_of)
        start += [*hoisted, Block(head, body)]
        if not self.stage.is_read:
            return start
        last = scales.pop(payer) if scales else None
        commons = [f"{scale}.common" for scale in ([*scales, places] if scaled else scales)]
        total = p.atom(" * ".join([*self._totals(), *commons]))
        self.f.states[target] = w.fresh(f"after_{self.stem}")
        found = p.call(f"{last}.over", total) if last else exact("tallied", p.atom(tally), total)
        return [*start, Assign(self.f.states[target], found)]

    def _in_each_state(
        self, scales: Sequence[str], payer: int, scaled_outcomes: Callable[[str], Code]
    ) -> tuple[list[Statement], list[Statement], str]:
        """The body, its innermost block, and the weight there.

        Each roll has a scale of its own, so its share is worked out once for all the rolls inside it.
        One that has none finds its outcomes ready scaled.
        """
        f, body = self.f, list[Statement]()
        inside, weight = body, f.name("weight")
        for line in s.hoisted(self.stage.lines, self.flow):
            if isinstance(line, Hold | Guard) or line not in self.draws:
                inside += self._plain([line])
                continue
            (drawn, draw), depth = self._draw(line), self.draws.index(line)
            odds, is_last = f.states[drawn], line is self.draws[-1]
            share, ways = (f.name(stem if is_last else f"{stem}_{depth + 1}") for stem in ("share", "ways"))
            outcomes = p.call(f"{odds}.weights.items")
            if depth == len(scales):
                factor, outcomes = weight, scaled_outcomes(odds)
            elif depth == payer:
                factor = f"{scales[depth]}.share({weight}, {odds})"
            else:
                factor = f"{weight} * {scales[depth]}[{odds}.total]"
            head, nested = _for(f.outcome(drawn, self.wanted), ways, outcomes), list[Statement]()
            inside += [draw, f"{share} = {factor}", Block(head, nested)]
            inside, weight = nested, f"{share} * {ways}"
        return body, inside, weight

    def _counted(self, tally: str, weight: str, place_of: str) -> list[Statement]:
        lines: list[Statement] = []
        key = self.f.outcome(self.stage.target).flat
        if self.stage.target.tupled:
            state = self.w.fresh("state")
            lines.append(f"{state} = {key}")
            key = state
        if self.places is None:
            return [*lines, f"{tally}[{key}] = {tally}.get({key}, 0) + {weight}"]
        place = self.w.fresh("place")
        lines.append(f"{place} = {place_of}({key}) or {self.f.d.name(self.places)}.new({key})")
        # A number is quick to look up twice, and most come up only once.
        return [*lines, f"{tally}[{place}] = {tally}[{place}] + {weight} if {place} in {tally} else {weight}"]
