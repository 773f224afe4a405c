"""Which moves say most about a change to the game, so that they can be told first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction

from attrs import evolve

from rulewright.figures.model import Answer, Shown, Spread
from rulewright.notes.model import Moved, MovedPoint
from rulewright.notes.shifts import outcomes_of

_MOST_HIGHLIGHTS = 3
_MOST_TOLD_IN_FULL = 6
_MOST_TELLING = 10
_ENOUGH_TELLING = 8  # with this many from `show` lines, no example is needed
_LEAST_TELLING = 0.03  # three points of chance, or 3% of a figure
_SLIGHT_CHANCE = Fraction(1, 5)
_PLAINLY_LARGE = 0.4  # past this, a move is no more worth telling for being larger


def ranked(moves: Sequence[Moved]) -> tuple[Moved, ...]:
    """The telling moves, the other odds, and then the single worked cases in the book's order."""
    about_odds = sorted((each for each in moves if each.is_about_odds), key=lambda each: -_weight(each))
    # One rule with many figures must not crowd out the other rules.
    turns: Counter[Hashable] = Counter()
    candidates: list[tuple[int, Moved]] = []
    told: set[Hashable] = set()
    for moved in about_odds:
        figures = {(_mean(point.before), _mean(point.after)) for point in moved.points} - {(None, None)}
        is_echo = bool(figures) and figures <= told
        if not is_echo and (_size(moved) >= _LEAST_TELLING or len(about_odds) <= _MOST_HIGHLIGHTS):
            told |= figures
            candidates.append((turns[_topic(moved)], moved))
            turns[_topic(moved)] += 1
    shows = sum(isinstance(moved.after, Shown) for _, moved in candidates)
    room = min(_MOST_TELLING, max(shows, _ENOUGH_TELLING))
    chosen = {id(moved) for _, moved in sorted(candidates, key=_claim)[:room]}
    topics = list(dict.fromkeys(_topic(each) for each in about_odds if id(each) in chosen))
    telling = [evolve(each, is_telling=True) for each in about_odds if id(each) in chosen]
    return (
        *sorted(telling, key=lambda each: topics.index(_topic(each))),
        *(each for each in about_odds if id(each) not in chosen),
        *(each for each in moves if not each.is_about_odds),
    )


def _topic(moved: Moved) -> Hashable:
    return moved.owner or moved.patch or moved.chapter


def _claim(candidate: tuple[int, Moved]) -> tuple[bool, float]:
    turn, moved = candidate
    return not isinstance(moved.after, Shown), -_weight(moved) / (1 + turn)


def _weight(moved: Moved) -> float:
    """A `show` is written for players. An example tests a rule, and its caption may fit only one book."""
    asked = moved.after.show if isinstance(moved.after, Shown) else moved.after.example
    if isinstance(moved.after, Shown):
        purpose = 1 if asked.caption else 0.6
    else:
        purpose = 0.1 if asked.caption else 0.2
    return min(_size(moved), _PLAINLY_LARGE) * purpose


def _size(moved: Moved) -> float:
    return max(map(_share_moved, moved.points))


def _mean(result: Answer | Spread) -> Fraction | None:
    return Spread(tuple(outcomes_of(result))).mean


def _share_moved(point: MovedPoint) -> float:
    """From 0 to 1: the change in a chance, or the share of its size by which a figure has moved."""
    was, now = _mean(point.before), _mean(point.after)
    if was is not None and now is not None and was != now:
        is_chance = isinstance(point.after, Answer) and point.after.text.endswith("%")
        share = abs(now - was) / max(abs(was), abs(now), _SLIGHT_CHANCE if is_chance else Fraction(1))
        return float(max(abs(now - was), share / 2) if is_chance else share)
    odds = dict(outcomes_of(point.before))
    kept = sum(min(chance, odds.get(answer, Fraction(0))) for answer, chance in outcomes_of(point.after))
    # With no outcome in common they have most likely just been given new names.
    return float(1 - kept) if kept else 2 * _LEAST_TELLING


def _distance(point: MovedPoint) -> Fraction | float:
    was, now = _mean(point.before), _mean(point.after)
    return _share_moved(point) if was is None or now is None else abs(now - was)


def highlights(points: tuple[MovedPoint, ...]) -> tuple[MovedPoint, ...]:
    """All of a few; of many, the largest moves, from different rows and columns where it can."""
    if len(points) <= _MOST_TOLD_IN_FULL:
        return points
    chosen: list[int] = []
    largest = sorted(range(len(points)), key=lambda index: -_distance(points[index]))
    for index in largest:
        inputs = points[index].inputs
        if not any(
            one == other for at in chosen for one, other in zip(inputs, points[at].inputs, strict=True)
        ):
            chosen.append(index)
            if len(chosen) == _MOST_HIGHLIGHTS:
                break
    chosen += [index for index in largest if index not in chosen][: _MOST_HIGHLIGHTS - len(chosen)]
    return tuple(points[index] for index in sorted(chosen))
