"""How far each figure of an example or `show` has moved, and the words for it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction

from rulewright.english import naming
from rulewright.figures.answers import decimal, percent
from rulewright.figures.model import Answer, Shown, Spread, Worked
from rulewright.notes.model import MovedPoint, Piece, Pieces
from rulewright.notes.remarks import arrow, joined, said
from rulewright.notes.sides import Side, Sides
from rulewright.runtime.records import Fields
from rulewright.runtime.showing import show_briefly

_MOST_PLACES = 12


def _answers(worked: Worked | Shown) -> Mapping[tuple[Answer, ...], Answer | Spread]:
    if isinstance(worked, Shown):
        return worked.points
    return {(): worked.answer} if worked.answer else {}


def moved_points(sides: Sides, before: Worked | Shown, after: Worked | Shown) -> Iterator[MovedPoint]:
    show = after.show if isinstance(after, Shown) else None
    labels = sides.new.english.loop_labels(show.question, show.loops) if show else ()
    olds = _by_inputs(sides.old, before)
    for key, (inputs, now) in _by_inputs(sides.new, after).items():
        if key in olds and _odds(sides.old, was := olds[key][1]) != _odds(sides.new, now):
            where = joined(map(_input, labels, inputs), ", ")
            yield MovedPoint(inputs, was, now, said(where, ": " if where else "", _shift(sides, was, now)))


def _by_inputs(
    side: Side, worked: Worked | Shown
) -> dict[Hashable, tuple[tuple[Answer, ...], Answer | Spread]]:
    """A row of a catalogue is still that row when its figures have changed, so it goes by what it prints."""

    def key(value: Answer) -> Hashable:
        is_row = isinstance(value.data, dict)
        return side.new_titles.get(value.text, value.text) if is_row else side.answer(value)

    return {tuple(map(key, inputs)): (inputs, answer) for inputs, answer in _answers(worked).items()}


def _input(label: str, value: Answer) -> Pieces:
    """'Movement 4', '2 dice'; but 'Cavalry' and 'Great Cannon' need no label."""
    if value.text.isdigit() and naming.is_plural(things := naming.lowered(label)):
        return said(Piece(value.words), f" {naming.singular(things) if value.number == 1 else things}")
    return said(
        f"{label} " if value.number is not None or isinstance(value.data, bool | None) else "",
        Piece(value.words),
    )


def outcomes_of(result: Answer | Spread) -> Sequence[tuple[Answer, Fraction]]:
    return result.outcomes if isinstance(result, Spread) else [(result, Fraction(1))]


def _odds(side: Side, result: Answer | Spread) -> dict[str, Fraction]:
    odds: dict[str, Fraction] = {}
    for answer, chance in outcomes_of(result):
        key = side.answer(answer)
        odds[key] = odds[key] + chance if key in odds else chance
    return odds


def _shift(sides: Sides, before: Answer | Spread, after: Answer | Spread) -> Pieces:
    if isinstance(before, Answer) and isinstance(after, Answer):
        if before.text == after.text and before.number is not None and after.number is not None:
            return _finer(before.number, after.number, as_percent=after.text.endswith("%"))
        return _changed_fields(sides, before, after) or arrow(before.words, after.words)
    means = [Spread(tuple(outcomes_of(each))).mean for each in (before, after)]
    if means[0] is not None and means[1] is not None and means[0] != means[1]:
        return said("on average ", _finer(means[0], means[1], as_percent=False))
    was, now = _odds(sides.old, before), _odds(sides.new, after)
    answers = {sides.old.answer(answer): answer for answer, _ in outcomes_of(before)}
    answers.update((sides.new.answer(answer), answer) for answer, _ in outcomes_of(after))
    none = Fraction(0)
    key = max(
        answers, key=lambda key: (abs(now.get(key, none) - was.get(key, none)), answers[key].data is True)
    )
    what = (
        said("chance ") if answers[key].data is True else said("chance of ", Piece(answers[key].words), " ")
    )
    return said(what, _finer(was.get(key, none), now.get(key, none), as_percent=True))


def _changed_fields(sides: Sides, before: Answer, after: Answer) -> Pieces:
    """Of two records, only the fields that differ."""
    was, now = sides.old.data(before.data), sides.new.data(after.data)
    if not isinstance(was, dict) or not isinstance(now, dict) or "effect" in now:
        return ()
    olds, news = (_fields(each.value) for each in (before, after))
    changed = [name for name in now if name in was and was[name] != now[name]]
    if "name" in changed or any(olds.get(name) == news.get(name) for name in changed):
        return ()
    label = sides.new.english.label
    return joined((said(f"{label(name)} ", arrow((olds[name],), (news[name],))) for name in changed), "; ")


def _fields(record: object) -> dict[str, str]:
    items = record._items() if isinstance(record, Fields) else ()
    return {name: show_briefly(value, unit) for name, value, unit in items}


def _finer(before: Fraction, after: Fraction, *, as_percent: bool) -> Pieces:
    """Two numbers, to as many places as it takes to tell them apart."""
    texts = [(percent if as_percent else decimal)(each) for each in (before, after)]
    for places in range(2, _MOST_PLACES):
        if texts[0] != texts[1]:
            return arrow((texts[0],), (texts[1],))
        texts = [
            _fixed(each * 100, places) + "%" if as_percent else _fixed(each, places)
            for each in (before, after)
        ]
    return arrow((texts[0],), ("a shade more" if after > before else "a shade less",))


def _fixed(number: Fraction, places: int) -> str:
    whole, part = divmod(round(abs(number) * 10**places), 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{part:0{places}}"
