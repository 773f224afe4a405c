"""What the changes do to the game: every example and `show` of either book is worked in both."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from attrs import frozen

from rulewright.checking import book as b
from rulewright.english.text import Words
from rulewright.figures.answers import decimal, percent
from rulewright.figures.model import Answer, Shown, Spread, Worked
from rulewright.linking.model import LinkedPatch
from rulewright.notes.model import Lost, Moved, MovedPoint, Piece, Pieces
from rulewright.notes.remarks import arrow, joined, said
from rulewright.notes.sides import Side, Sides
from rulewright.pipeline import NOBODY
from rulewright.syntax import nodes

_MOST_HIGHLIGHTS = 3
_MOST_TOLD_IN_FULL = 6
_MOST_PLACES = 12

Typed = b.Example | b.Show | b.Lost


@frozen
class Asked:
    """`typed` is None where the book has not typed it, as with a patch's own."""

    node: nodes.Example | nodes.Show
    typed: Typed | None
    chapter: str
    owner: str | None

    @property
    def key(self) -> Hashable:
        node = self.node
        return (
            node.question,
            node.rolling if isinstance(node, nodes.Example) else node.loops,
            type(node).__name__,
        )

    @property
    def as_written(self) -> str:
        text = " ".join(self.node.question.span.text.split())
        rolling = self.node.rolling if isinstance(self.node, nodes.Example) else ()
        return f"{text} rolling {', '.join(map(str, rolling))}" if rolling else text


def _asked(written: nodes.About, about: b.About, chapter: str, owner: str | None) -> Iterator[Asked]:
    typed: list[Typed] = [*about.lost, *about.examples, *about.shows]
    by_span = {each.span: each for each in typed}
    questions: list[nodes.Example | nodes.Show] = [*written.shows, *written.examples]
    return (Asked(node, by_span.get(node.span), chapter, owner) for node in questions)


def asked_by_declarations(side: Side, declarations: Iterable[b.Declaration]) -> Iterator[Asked]:
    for each in declarations:
        written = side.linked.entries[each.name].declaration.about
        yield from _asked(written, each.about, each.chapter, each.name)


def asked_by_patch(patch: LinkedPatch) -> Iterator[Asked]:
    return _asked(patch.patch.about, b.About(), patch.chapter, None)


def asked_anywhere(side: Side) -> Iterator[Asked]:
    if side.linked.header:
        yield from _asked(side.linked.header.about, side.book.about, "", None)
    chapters = {chapter.title: chapter.about for chapter in side.book.chapters}
    for chapter in side.linked.chapters:
        for written, _ in chapter.abouts:
            yield from _asked(written, chapters.get(chapter.title, b.About()), chapter.title, None)
    yield from asked_by_declarations(side, side.book.declarations.values())
    for patch in side.applied.values():
        yield from asked_by_patch(patch)


def _typed_in(side: Side, asked: Asked) -> Typed | None:
    """Types a question that a book does not hold itself."""
    node = asked.node
    about = nodes.About(examples=(node,)) if isinstance(node, nodes.Example) else nodes.About(shows=(node,))
    found = side.compiled.checked.foreign(about, NOBODY)
    typed: list[Typed] = [*found.examples, *found.shows, *found.lost]
    return typed[0] if typed else None


def _work(side: Side, own: Asked | None, asked: Asked) -> Worked | Shown | str:
    """The answer, or why there is none."""
    typed = own.typed if own and own.typed else _typed_in(side, asked)
    if typed is None or isinstance(typed, b.Lost):
        return typed.reason if typed else "It no longer fits the book."
    worked = side.figures.example(typed) if isinstance(typed, b.Example) else side.figures.show(typed)
    return worked.problem or worked


def what_moved(
    sides: Sides, olds: Iterable[Asked], news: Iterable[Asked]
) -> tuple[tuple[Moved, ...], tuple[Lost, ...]]:
    before, after = _by_question(olds), _by_question(news)
    moved: list[Moved] = []
    lost: list[Lost] = []
    for key in {**after, **before}:
        asked = after.get(key) or before[key]
        was = _work(sides.old, before.get(key), asked)
        if isinstance(was, str):
            continue
        now = _work(sides.new, after.get(key), asked)
        owner = asked.owner if key in after or not asked.owner else sides.old.name(asked.owner)
        owner = owner if owner in sides.new.book.declarations else None
        if isinstance(now, str):
            if key in before and key in after:
                caption = _caption(sides.old, was)
                lost.append(
                    Lost(
                        caption=caption,
                        question=asked.as_written,
                        chapter=asked.chapter,
                        owner=owner,
                        reason=now,
                    )
                )
        elif was is not now and (points := tuple(_points(sides, was, now))):
            moved.append(
                Moved(
                    caption=_caption(sides.new, now),
                    question=asked.as_written,
                    chapter=asked.chapter,
                    owner=owner,
                    before=was,
                    after=now,
                    points=points,
                    highlights=_highlights(points),
                )
            )
    return tuple(sorted(moved, key=lambda each: not each.is_about_odds)), tuple(lost)


def _by_question(questions: Iterable[Asked]) -> Mapping[Hashable, Asked]:
    """A question that is asked twice is answered once, under a caption if it has one."""
    found: dict[Hashable, Asked] = {}
    for asked in questions:
        first = found.setdefault(asked.key, asked)
        if asked.node.caption and not first.node.caption:
            found[asked.key] = asked
    return found


def _caption(side: Side, worked: Worked | Shown) -> Words:
    if isinstance(worked, Shown):
        show = worked.show
        return (show.caption,) if show.caption else side.english.caption(show.question, show.loops)
    example = worked.example
    words = (example.caption,) if example.caption else side.english.caption(example.question)
    return (*words, f", rolling {', '.join(map(str, example.rolling))}") if example.rolling else words


def _answers(worked: Worked | Shown) -> Mapping[tuple[Answer, ...], Answer | Spread]:
    if isinstance(worked, Shown):
        return worked.points
    return {(): worked.answer} if worked.answer else {}


def _points(sides: Sides, before: Worked | Shown, after: Worked | Shown) -> Iterator[MovedPoint]:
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
    """'Movement 4'; but 'Cavalry' and 'Great Cannon' need no label."""
    return said(
        f"{label} " if value.number is not None or isinstance(value.data, bool | None) else "",
        Piece(value.words),
    )


def _outcomes(result: Answer | Spread) -> Sequence[tuple[Answer, Fraction]]:
    return result.outcomes if isinstance(result, Spread) else [(result, Fraction(1))]


def _odds(side: Side, result: Answer | Spread) -> dict[str, Fraction]:
    odds: dict[str, Fraction] = {}
    for answer, chance in _outcomes(result):
        key = side.answer(answer)
        odds[key] = odds[key] + chance if key in odds else chance
    return odds


def _shift(sides: Sides, before: Answer | Spread, after: Answer | Spread) -> Pieces:
    if isinstance(before, Answer) and isinstance(after, Answer):
        if before.text == after.text and before.number is not None and after.number is not None:
            return _finer(before.number, after.number, as_percent=after.text.endswith("%"))
        return _changed_fields(sides, before, after) or arrow(before.words, after.words)
    means = [Spread(tuple(_outcomes(each))).mean for each in (before, after)]
    if means[0] is not None and means[1] is not None and means[0] != means[1]:
        return said("on average ", _finer(means[0], means[1], as_percent=False))
    was, now = _odds(sides.old, before), _odds(sides.new, after)
    answers = {sides.old.answer(answer): answer for answer, _ in _outcomes(before)}
    answers.update((sides.new.answer(answer), answer) for answer, _ in _outcomes(after))
    none = Fraction(0)
    key = max(
        answers, key=lambda key: (abs(now.get(key, none) - was.get(key, none)), answers[key].data is True)
    )
    what = (
        said("chance ") if answers[key].data is True else said("chance of ", Piece(answers[key].words), " ")
    )
    return said(what, _finer(was.get(key, none), now.get(key, none), as_percent=True))


def _changed_fields(sides: Sides, before: Answer, after: Answer) -> Pieces:
    """Of two records, only the figures that differ."""
    was, now = before.data, after.data
    if not isinstance(was, dict) or not isinstance(now, dict) or "effect" in now:
        return ()
    changed = {name: (was[name], now[name]) for name in now if name in was and was[name] != now[name]}
    if not all(isinstance(value, int) for pair in changed.values() for value in pair):
        return ()
    texts = {name: [(_figure(value),) for value in pair] for name, pair in changed.items()}
    return joined(
        (said(f"{sides.new.english.label(name)} ", arrow(*pair)) for name, pair in texts.items()), "; "
    )


def _figure(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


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


def _size(point: MovedPoint) -> Fraction:
    was, now = (Spread(tuple(_outcomes(each))).mean for each in (point.before, point.after))
    if was is not None and now is not None:
        return abs(now - was)
    odds = dict(_outcomes(point.before))
    return sum((abs(chance - odds.get(answer, 0)) for answer, chance in _outcomes(point.after)), Fraction(0))


def _highlights(points: tuple[MovedPoint, ...]) -> tuple[MovedPoint, ...]:
    """All of a few; of many, the largest moves, from different rows and columns where it can."""
    if len(points) <= _MOST_TOLD_IN_FULL:
        return points
    chosen: list[int] = []
    ranked = sorted(range(len(points)), key=lambda index: -_size(points[index]))
    for index in ranked:
        inputs = points[index].inputs
        if not any(
            one == other for at in chosen for one, other in zip(inputs, points[at].inputs, strict=True)
        ):
            chosen.append(index)
            if len(chosen) == _MOST_HIGHLIGHTS:
                break
    chosen += [index for index in ranked if index not in chosen][: _MOST_HIGHLIGHTS - len(chosen)]
    return tuple(points[index] for index in sorted(chosen))
