"""What the changes do to the game: every example and `show` of either book is worked in both."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from attrs import evolve, frozen

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.checking.identity import once_each
from rulewright.english.text import Words
from rulewright.figures.model import Shown, Spread, Worked
from rulewright.figures.reach import reached_from
from rulewright.linking.model import LinkedPatch, PatchRef
from rulewright.notes.model import Lost, Moved, MovedPoint
from rulewright.notes.sides import Side, Sides
from rulewright.notes.swings import highlights, moved_points, ranked
from rulewright.pipeline import NOBODY
from rulewright.storage.memory import digest
from rulewright.syntax import nodes

_WORDS_OF_A_LABEL = 4  # a longer caption says most of what it is about

Typed = b.Example | b.Show | b.Lost


@frozen
class Asked:
    """`typed` is None where the book has not typed it, as with a patch's own."""

    node: nodes.Example | nodes.Show
    typed: Typed | None
    chapter: str
    owner: str | None
    under: str = ""  # the title of what it stands under, if that gives its caption a meaning
    patch: PatchRef | None = None

    @property
    def key(self) -> Hashable:
        return _key_of(self.node)

    @property
    def as_written(self) -> str:
        text = " ".join(self.node.question.span.text.split())
        rolling = self.node.rolling if isinstance(self.node, nodes.Example) else ()
        return f"{text} rolling {', '.join(map(str, rolling))}" if rolling else text


@once_each
def _key_of(node: nodes.Example | nodes.Show) -> bytes:
    """A tree is slow to hash, and most lines are the very same in both books."""
    return digest(node.question, node.rolling if isinstance(node, nodes.Example) else node.loops, type(node))


def _asked(
    written: nodes.About, about: b.About, chapter: str, owner: str | None, under: str = ""
) -> Iterator[Asked]:
    typed: list[Typed] = [*about.lost, *about.examples, *about.shows]
    by_span = {each.span: each for each in typed}
    questions: list[nodes.Example | nodes.Show] = [*written.shows, *written.examples]
    return (Asked(node, by_span.get(node.span), chapter, owner, under) for node in questions)


def asked_by_declarations(side: Side, declarations: Iterable[b.Declaration]) -> Iterator[Asked]:
    for each in declarations:
        written = side.linked.entries[each.name].declaration.about
        yield from _asked(written, each.about, each.chapter, each.name, each.title)


def asked_by_patch(patch: LinkedPatch, under: str = "") -> Iterator[Asked]:
    found = _asked(patch.patch.about, b.About(), patch.chapter, None, under)
    return (evolve(each, patch=patch.ref) for each in found)


def asked_anywhere(side: Side, sides: Sides) -> Iterator[Asked]:
    """But for the declarations that are untouched, where nothing can have moved."""
    if side.linked.header:
        yield from _asked(side.linked.header.about, side.book.about, "", None)
    chapters = {chapter.title: chapter.about for chapter in side.book.chapters}
    for chapter in side.linked.chapters:
        for written, _ in chapter.abouts:
            yield from _asked(written, chapters.get(chapter.title, b.About()), chapter.title, None)
    touched = (it for name, it in side.book.declarations.items() if not sides.is_untouched(name))
    yield from asked_by_declarations(side, touched)
    for patch in side.applied.values():
        yield from asked_by_patch(patch, patch.ref.title)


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
        if key in before and key in after and asked.owner and sides.is_untouched(asked.owner):
            continue
        was = _work(sides.old, before.get(key), asked)
        if isinstance(was, str):
            continue
        now = _work(sides.new, after.get(key), asked)
        owner = asked.owner if key in after or not asked.owner else sides.old.name(asked.owner)
        owner = owner if owner in sides.new.book.declarations else None
        if isinstance(now, str):
            if key in before and key in after:
                caption = _caption(sides.old, was, asked.under)
                lost.append(Lost(caption=caption, question=asked.as_written, reason=now))
        elif (
            was is not now
            and (points := tuple(moved_points(sides, was, now)))
            and _means_the_same(sides, was, now, points)
        ):
            moved.append(
                Moved(
                    caption=_caption(sides.new, now, asked.under),
                    question=asked.as_written,
                    chapter=asked.chapter,
                    owner=owner,
                    before=was,
                    after=now,
                    points=points,
                    highlights=highlights(points),
                    patch=asked.patch,
                )
            )
    return ranked(moved), tuple(lost)


def _means_the_same(
    sides: Sides, before: Worked | Shown, after: Worked | Shown, points: Sequence[MovedPoint]
) -> bool:
    """Not if it asks for a result by a name, or for a row by a key, that only one of the books has."""
    was, now = (
        each.show.question if isinstance(each, Shown) else each.example.question for each in (before, after)
    )
    for node in walk.descendants(now):
        if isinstance(node, e.Lookup) and (old := sides.counterparts.get(node.table)):
            new = sides.new.book.declarations[node.table]
            if [key.name for key in walk.inputs_of(old)] != [key.name for key in walk.inputs_of(new)]:
                return False
    named = _texts([now])
    for spread in (each for point in points for each in (point.before, point.after)):
        if isinstance(spread, Spread):
            named |= {answer.value for answer, _ in spread.outcomes if isinstance(answer.value, str)}
    if not named:
        return True
    olds, news = (
        _texts(
            part
            for name in reached_from(side.book, question)
            for part in walk.logic_of(side.book.declarations[name])
        )
        for side, question in ((sides.old, was), (sides.new, now))
    )
    return not named & (olds | news) or bool(named & olds & news)


def _texts(roots: Iterable[e.Expression]) -> set[str]:
    texts = (node for node in walk.descendants(*roots) if isinstance(node, e.Text))
    return {part for text in texts for part in text.parts if isinstance(part, str)}


def _by_question(questions: Iterable[Asked]) -> Mapping[Hashable, Asked]:
    """A question that is asked twice is answered once, under a caption if it has one."""
    found: dict[Hashable, Asked] = {}
    for asked in questions:
        first = found.setdefault(asked.key, asked)
        if asked.node.caption and not first.node.caption:
            found[asked.key] = asked
    return found


def _caption(side: Side, worked: Worked | Shown, under: str) -> Words:
    """On the page of Charge Range, "Infantry" is caption enough. Among the notes it is not."""
    asked = worked.show if isinstance(worked, Shown) else worked.example
    if asked.caption:
        words: Words = (_in_context(asked.caption, under),)
    else:
        words = side.english.caption(asked.question, asked.loops if isinstance(asked, b.Show) else ())
    rolling = asked.rolling if isinstance(asked, b.Example) else ()
    return (*words, f", rolling {', '.join(map(str, rolling))}") if rolling else words


def _in_context(caption: str, under: str) -> str:
    if under.casefold() in caption.casefold():
        return caption
    return f"{caption} ({under})" if len(caption.split()) > _WORDS_OF_A_LABEL else f"{under} – {caption}"
