"""`repeat` blocks: a distribution over the live steps, carried from pass to pass."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import compress, starmap
from math import lcm
from operator import itemgetter
from typing import Any, TypeVar, TypeVarTuple

from .allowance import spend
from .limits import MOST_REPEATS, too_many_passes
from .listed_odds import Listed, Row, mix_as_they_come
from .record_odds import Records
from .records import Fields, made
from .weights import Scale, Weights, make_common, mix, size_of, storing

Steps = TypeVarTuple("Steps")
State = TypeVar("State")
Item = TypeVar("Item")
Result = TypeVar("Result")

_A_MOVE = 32  # states that the bookkeeping for one pass from one state counts as
_MOST_SCALED = 4096  # distributions


def by_group(
    start: Weights[tuple[*Steps]],
    key: Callable[[*Steps], Item],
    run: Callable[[Weights[tuple[*Steps]], Item], Weights[Result]],
) -> Weights[Result]:
    """Runs a loop once for each number of passes, or list of items, that earlier dice can give it."""
    spend(len(start.weights))
    groups: defaultdict[Item, dict[tuple[*Steps], int]] = defaultdict(dict)
    for state, weight in start.weights.items():
        groups[key(*state)][state] = weight
    parts = [(Weights(group, sum(group.values())), over) for over, group in groups.items()]
    return mix([(run(part, over), part.total) for part, over in parts], start.total)


def passes(count: int, where: str) -> int:
    if count > MOST_REPEATS:
        raise too_many_passes(where)
    return count


Kept = tuple[int, ...]  # which of a state's steps are still needed after the loop, by position


def _keeper(kept: Kept) -> Callable[[tuple[Any, ...]], Any]:
    """Gives a state's result: a tuple of those steps, or the only one."""
    return itemgetter(*kept) if kept else lambda _: ()


class Places:
    """Numbers the states of a loop as they are met: from 1 up, or ~number for the result of one that stops.

    A pass tallies by these, so a state is hashed only once, and those that stop alike merge at once.
    """

    __slots__ = ("common", "keep", "known", "new", "results", "scaled", "spread", "states", "until")

    def __init__(self, until: Callable[..., bool] | None, kept: Kept, spread: bool) -> None:
        self.until, self.keep = until, _keeper(kept)
        self.spread = spread  # a state is a tuple of steps, rather than the only one
        self.known: dict[Any, int] = {}
        self.new: Callable[[Any], Any] = self._number
        self.states: list[tuple[Any, ...]] = [()]
        self.results: dict[Any, int] = {}
        self.scaled: dict[Weights[Any], list[tuple[Any, int]]] = {}
        self.common = 1  # the total of each that is `scaled`

    def scale(self, drawn: Weights[Item], tally: dict[Any, int]) -> list[tuple[Item, int]]:
        """For a pass's last roll, if it has few outcomes. Every pass meets the same few distributions."""
        if self.common % drawn.total or len(self.scaled) > _MOST_SCALED:
            self.common *= make_common(tally, self.common, drawn.total)
            self.scaled.clear()
        factor, found = self.common // drawn.total, []
        for outcome, ways in drawn.weights.items():
            found.append((outcome, ways * factor))
        self.scaled[drawn] = found
        return found

    def _number(self, state: Any) -> int:
        steps = state if self.spread else (state,)
        if self.until is not None and self.until(*steps):
            place = self.results.setdefault(self.keep(steps), ~len(self.results))
        else:
            spend(_A_MOVE)
            place = len(self.states)
            self.states.append(steps)
        self.known[state] = place
        return place

    def stop(self) -> None:
        """After the last pass `until` is not tested, and each state goes by its result itself."""
        keep = self.keep
        self.known, self.new = {}, keep if self.spread else lambda state: keep((state,))

    def of(self, outcomes: Weights[Any]) -> Weights[Any]:
        known, new = self.known, self.new
        if isinstance(outcomes, Records):
            outcomes.is_read = True  # so its memo may let it go
            ways, kind = outcomes.ways, outcomes.kind
            places = list(map(known.get, outcomes.rows))
            if not all(places):
                places = [
                    at or self._of_row(kind, row) for at, row in zip(places, outcomes.rows, strict=True)
                ]
        else:
            ways = outcomes.weights.values()
            places = [known.get(state) or new(state) for state in outcomes.weights]
        spend(len(places))
        return Listed(places, ways, outcomes.total)

    def _of_row(self, kind: type[Fields], row: Row) -> Any:
        state = made(kind, row)
        place = self.known[row] = self.known.get(state) or self.new(state)
        return place


# The transitions from one state: their total, the running states and their weights, the results and theirs.
_Move = tuple[int, list[int], list[int], list[int], list[int]]


def _move(outcomes: Weights[int]) -> _Move:
    """Splits states into running and finished."""
    if type(outcomes) is Listed and len(set(outcomes.rows)) == len(outcomes.rows):
        pairs: Iterable[tuple[int, int]] = zip(outcomes.rows, outcomes.ways, strict=True)
    else:
        pairs = outcomes.weights.items()
    move: _Move = outcomes.total, [], [], [], []
    _, states, weights, results, endings = move
    for place, weight in pairs:
        if place > 0:
            states.append(place)
            weights.append(weight)
        else:
            results.append(place)
            endings.append(weight)
    spend(_A_MOVE + storing(len(states) + len(results), outcomes.total.bit_length()) // 3)
    return move


def _last_move(outcomes: Weights[Any], numbers: dict[Any, int]) -> _Move:
    spend(_A_MOVE + storing(len(outcomes.weights), outcomes.total.bit_length()) // 3)
    results = [numbers.setdefault(each, ~len(numbers)) for each in outcomes.weights]
    return outcomes.total, [], [], results, list(outcomes.weights.values())


def _chain(
    start: Weights[Any], count: int, one_pass: Callable[..., Weights[Any]], places: Places
) -> Weights[Any]:
    """A Markov chain, whose transitions from each state are memoised."""
    if count < 1:
        places.stop()
        return places.of(start)
    known: dict[int, _Move] = {}
    going: dict[int, int] = {}
    finished: dict[int, int] = {}
    visits: dict[int, int] = {}  # shares that have yet to be handed on to their states' results
    for place, weight in places.of(start).weights.items():
        (going if place > 0 else finished)[place] = weight
    total = start.total
    if count == 1 and len(going) == 1 and not finished:
        places.stop()
        return one_pass(places, *places.states[1])
    for remaining in range(count if going else 0, 0, -1):
        if remaining == 1:
            places.stop()
        scale, edges, exits = 1, len(finished), 0
        for place in going:
            if place not in known:
                after_pass = one_pass(places, *places.states[place])
                known[place] = _move(after_pass) if remaining > 1 else _last_move(after_pass, places.results)
            out_of, states, _, results, _ = known[place]
            edges += len(states) + 6
            exits += len(results)
            if scale % out_of:
                scale = lcm(scale, out_of)
        total *= scale
        spend((edges + exits) * size_of(total) * size_of(scale) // 2 + len(places.states) // 8 + _A_MOVE)
        for earlier in finished, visits:
            for place in earlier:
                earlier[place] *= scale
        # If the states that are running at the end all have one result, it has what the others leave.
        end_alike = remaining == 1 and len(set(map(places.keep, places.states[1:]))) == 1
        reached = [0] * len(places.states)
        for place, weight in going.items():
            out_of, states, weights, _, _ = known[place]
            share = weight * (scale // out_of)
            visits[place] = visits.get(place, 0) + share
            if not end_alike:
                for after, ways in zip(states, weights, strict=True):
                    reached[after] += share * ways
        going = dict(compress(enumerate(reached), reached))
        if remaining == 1 or not going or exits < 4 * len(visits):  # they cost more to keep than they save
            for place, share in visits.items():
                for after, ways in zip(*known[place][3:], strict=True):
                    finished[after] = finished.get(after, 0) + share * ways
            visits.clear()
        if end_alike and (rest := total - sum(finished.values())):
            going[1] = rest
        if not going:
            break
    places.stop()  # which undoes its reference to itself, so that it is freed at once
    outcomes = list(places.results)
    found = {outcomes[~place]: weight for place, weight in finished.items()}
    for place, weight in going.items():
        result = places.keep(places.states[place])
        found[result] = found.get(result, 0) + weight
    return Weights(found, total)


def repeat(
    start: Weights[tuple[*Steps]],
    count: int,
    one_pass: Callable[[Places, *Steps], Weights[Any]],
    until: Callable[[*Steps], bool] | None,
    kept: Kept,
) -> Weights[Any]:
    return _chain(start, count, one_pass, Places(until, kept, spread=True))


def repeat_step(
    start: Weights[State],
    count: int,
    one_pass: Callable[[Places, State], Weights[Any]],
    until: Callable[[State], bool] | None,
    kept: Kept,
) -> Weights[Any]:
    """For a loop that carries one step only."""
    return _chain(start, count, one_pass, Places(until, kept, spread=False))


def repeat_for(
    start: Weights[tuple[*Steps]],
    items: Sequence[Item],
    one_pass: Callable[[Item, *Steps], Weights[tuple[*Steps]]],
    until: Callable[[Item, *Steps], Weights[bool]] | None,
    kept: Kept,
) -> Weights[Any]:
    """For passes that differ from one another, or an `until` that rolls dice."""
    if until is None:
        return _every_pass(start, items, one_pass, kept)
    keep = _keeper(kept)
    going, total = start.weights, start.total
    finished: dict[Any, int] = {}
    for item in items:
        if not going:
            break
        reached: dict[tuple[*Steps], int] = {}
        scale = Scale(reached)
        stopped: list[tuple[tuple[*Steps], int, int]] = []
        for state, weight in going.items():
            test = until(item, *state)
            for stops, ways in test.weights.items():
                if stops:
                    scale.share(0, test)
                    stopped.append((state, weight * ways, test.total))
                    continue
                outcomes = one_pass(item, *state)
                if test.total > 1:
                    outcomes = Weights(outcomes.weights, outcomes.total * test.total)
                share = scale.share(weight * ways, outcomes)
                for after, chance in outcomes.weights.items():
                    reached[after] = reached.get(after, 0) + share * chance
        total = scale.over(total).total
        spend((len(finished) + _A_MOVE // 2 * len(going) + _A_MOVE) * size_of(total))
        if scale.common > 1:
            finished = {result: weight * scale.common for result, weight in finished.items()}
        for state, weight, out_of in stopped:
            result = keep(state)
            finished[result] = finished.get(result, 0) + weight * scale[out_of]
        going = reached
    for state, weight in going.items():
        result = keep(state)
        finished[result] = finished.get(result, 0) + weight
    return Weights(finished, total)


def _every_pass(
    going: Weights[Row], items: Sequence[Item], one_pass: Callable[..., Weights[Row]], kept: Kept
) -> Weights[Any]:
    keeps_all = len(kept) > 1 and kept == tuple(range(len(next(iter(going.weights)))))
    for item in items:
        states = going.weights
        if len(states) == 1:
            spend(_A_MOVE)
            going = one_pass(item, *next(iter(states)))
        else:
            after = zip(starmap(partial(one_pass, item), states), states.values(), strict=True)
            going = mix_as_they_come(after, going.total)
            spend((_A_MOVE // 2 * len(states) + _A_MOVE) * size_of(going.total))
    return going if keeps_all else going.map(_keeper(kept), cost=0)
