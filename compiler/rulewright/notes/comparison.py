"""The notes between two books, and the notes of one patch."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from attrs import evolve

from rulewright.checking import book as b
from rulewright.figures.model import Passage
from rulewright.linking.contents import chapter_key
from rulewright.linking.model import LinkedPatch, PatchRef
from rulewright.notes.declarations import declaration_changes
from rulewright.notes.model import Change, ChangeKind, ChapterNotes, Detail, Moved, Notes, Remark
from rulewright.notes.moved import Asked, asked_anywhere, asked_by_declarations, asked_by_patch, what_moved
from rulewright.notes.prose import ProseNotes, passage_notes
from rulewright.notes.remarks import arrow, is_now, said
from rulewright.notes.renames import Renames
from rulewright.notes.sides import Side, Sides
from rulewright.pipeline import NOBODY, Compiled


def compare(old: Compiled, new: Compiled, renames: Renames = ()) -> Notes:
    """All that is different between two books, neither of which has errors."""
    sides = Sides(old, new, renames=renames)
    return including_moves(changes_between(sides), sides)


def including_moves(notes: Notes, sides: Sides) -> Notes:
    """Adds what the changes do to the game, which is the slow part."""
    moved, lost = what_moved(sides, asked_anywhere(sides.old, sides), asked_anywhere(sides.new, sides))
    return evolve(notes, moved=moved, lost=lost)


def changes_between(sides: Sides) -> Notes:
    """The notes without `moved` and `lost`."""
    found = [*_framing_changes(sides), *declaration_changes(sides, follow=True)]
    order = ["", *(chapter.title for side in (sides.new, sides.old) for chapter in side.book.chapters)]
    return Notes(
        chapters=_by_chapter((change for change, is_own in found if is_own), order),
        knock_ons=tuple(change for change, is_own in found if not is_own),
        patches=tuple(ref for ref in sides.new.applied if ref not in sides.old.applied),
        withdrawn=tuple(ref for ref in sides.old.applied if ref not in sides.new.applied),
        guessed_renames=tuple(sides.guessed_renames),
    )


def patch_notes(compiled: Compiled, ref: PatchRef, *, with_moves: bool = True) -> Notes:
    """What one of a book's patches changes, once what it needs is in.

    So that this costs only what the patch touches, it works just the examples and `show` lines of the
    patch and of what it touches, and looks for no knock-ons. Without `with_moves` it works none.
    """
    if (found := _sides_of(compiled, ref)) is None:
        return Notes()
    patch, sides = found
    changes = [change for change, _ in declaration_changes(sides, follow=False)]
    moved, lost = what_moved(sides, *_asked_near(patch, sides)) if with_moves else ((), ())
    return Notes(chapters=_by_chapter(changes, ()), moved=moved, lost=lost, patches=(patch.ref,))


def patch_moves(compiled: Compiled, ref: PatchRef, questions: Container[str]) -> tuple[Moved, ...]:
    """Those of its `patch_notes` that are about these questions, as they are written."""
    if (found := _sides_of(compiled, ref)) is None:
        return ()
    olds, news = ([it for it in asked if it.as_written in questions] for asked in _asked_near(*found))
    return what_moved(found[1], olds, news)[0]


def _sides_of(compiled: Compiled, ref: PatchRef) -> tuple[LinkedPatch, Sides] | None:
    before, after = _either_side_of(compiled, ref)
    patch = next((each for each in after.linked.applied if each.ref == ref), None)
    if patch is None or not (before.ok and after.ok):
        return None
    old_names = (name for touched in patch.touches for name in _all_names(after, touched))
    return patch, Sides(before, after, list(dict.fromkeys([*patch.touches, *old_names])))


def _asked_near(patch: LinkedPatch, sides: Sides) -> tuple[Iterable[Asked], Iterable[Asked]]:
    """Before the patch, and after it."""
    olds = asked_by_declarations(sides.old, sides.counterparts.values())
    return olds, [*asked_by_patch(patch), *asked_by_declarations(sides.new, sides.present)]


def _all_names(compiled: Compiled, name: str) -> tuple[str, ...]:
    entry = compiled.linked.entries.get(name)
    return entry.former_names if entry else ()


def _either_side_of(compiled: Compiled, ref: PatchRef) -> tuple[Compiled, Compiled]:
    """The book just before a patch and just after it: alone, or else among the patches that it leans on."""
    patch = compiled.alone.patch(ref)
    within = patch.within
    refs = [each.ref for each in within.linked.applied]
    count = refs.index(ref) if ref in refs else 0

    def stage(count: int) -> Compiled:
        linked, diagnostics = within.linker.first(within.linked, count)
        return Compiled(within.name, within.linker, linked, diagnostics, within.parent, NOBODY, warns=False)

    if not patch.alone:
        return stage(count), stage(count + 1)
    return within.parent if count == 0 and within.parent else stage(count), within


def _by_chapter(changes: Iterable[Change], order: Iterable[str]) -> tuple[ChapterNotes, ...]:
    titles: dict[str, str] = {}
    for title in order:
        titles.setdefault(chapter_key(title), title)
    groups: dict[str, list[Change]] = {title: [] for title in titles.values()}
    for change in changes:
        groups.setdefault(titles.setdefault(chapter_key(change.chapter), change.chapter), []).append(change)
    return tuple(
        ChapterNotes(title or "General", tuple(sorted(group, key=_place)))
        for title, group in groups.items()
        if group
    )


def _place(change: Change) -> tuple[bool, bool, bool]:
    """New figures and names come first, as they are the quickest to take in and the easiest to miss."""
    is_figure = change.subject in ("value", "catalogue") and change.change == "changed"
    is_framing = change.before is None and change.after is None
    return not change.is_news, not is_framing, not (is_figure or change.change == "renamed")


# The words around the declarations: the book's own, its chapters' and its patches'


def _framing_changes(sides: Sides) -> Iterator[tuple[Change, bool]]:
    """Each with whether it is a change of its own, rather than a figure that has followed the rules."""
    old, new = sides.old.book, sides.new.book
    if sides.is_one_book:
        found = ProseNotes(sides, None, None, follow=True).about(old.about, new.about)
        title = [Remark(is_now(old.title, new.title))] if old.title != new.title else []
        if title or found.details:
            kind: ChangeKind = "renamed" if title else "reworded"
            details = (*title, *found.details)
            change = Change(
                name=new.name,
                title=new.title,
                subject="book",
                change=kind,
                chapter="",
                details=details,
                figures=tuple(title),
                untold=tuple(found.details),
            )
            yield change, bool(title) or found.has_own
        yield from ((change, True) for change in _patch_changes(sides))
    yield from _chapter_changes(sides)


def _chapter_changes(sides: Sides) -> Iterator[tuple[Change, bool]]:
    before, after = (
        {chapter_key(each.title): each for each in side.book.chapters} for side in (sides.old, sides.new)
    )
    gone = [chapter for key, chapter in before.items() if key not in after]
    pairs = []
    for key, chapter in after.items():
        # A chapter that has only a new title, as when its file is renamed, has no new words.
        was = before.get(key) or next((each for each in gone if _says_the_same(sides, each, chapter)), None)
        gone = [each for each in gone if each is not was]
        pairs.append((was, chapter))
    for was, now in (*pairs, *((chapter, None) for chapter in gone)):
        # A chapter that only one of two different books has is that book's own, and changes nothing.
        if sides.is_one_book or (was and now):
            abouts = (each.about if each else b.About() for each in (was, now))
            found = ProseNotes(sides, None, None, follow=True).about(*abouts)
            if found.details and (either := now or was):
                title, details = either.title, tuple(found.details)
                change = Change(
                    name=title,
                    title=title,
                    subject="chapter",
                    change="reworded",
                    chapter=title,
                    details=details,
                )
                yield change, found.has_own


def _says_the_same(sides: Sides, before: b.Chapter, after: b.Chapter) -> bool:
    found = ProseNotes(sides, None, None, follow=False).about(before.about, after.about)
    return bool(after.about.prose or after.about.rulings) and not found.details


def _own_patches(side: Side) -> dict[PatchRef, LinkedPatch]:
    patches = (*side.linked.applied, *side.linked.offered)
    return {patch.ref: patch for patch in patches if patch.ref.book == side.linked.name}


def _patch_changes(sides: Sides) -> Iterator[Change]:
    """What an applied patch does shows in the declarations. Its words do not, nor does an optional patch."""
    before, after = _own_patches(sides.old), _own_patches(sides.new)
    for ref in {**after, **before}:
        was, now = before.get(ref), after.get(ref)
        latest = now or was
        assert latest is not None
        kind: ChangeKind = "removed" if now is None else "added" if was is None else "reworded"
        details: list[Detail] = []
        if was and now and was.patch != now.patch:
            details = [*_terms(was, now), *_workings(sides, was, now)]
            kind = "renamed" if was.ref.title != now.ref.title else "changed" if details else "reworded"
            details += _words(_passages(sides.old, ref), _passages(sides.new, ref))
        elif now and not was and ref not in sides.new.applied:
            details = [Remark(said("A new optional patch.")), *_words({}, _passages(sides.new, ref))]
        if details or (was and not now and ref not in sides.old.applied):
            yield Change(
                name=ref.name,
                title=latest.ref.title,
                subject="patch",
                change=kind,
                chapter=latest.chapter,
                details=tuple(details),
                untold=tuple(details),
                patches=(latest.ref,),
            )


def _terms(was: LinkedPatch, now: LinkedPatch) -> Iterator[Remark]:
    if was.ref.title != now.ref.title:
        yield Remark(is_now(was.ref.title, now.ref.title))
    if was.patch.optional != now.patch.optional:
        yield Remark(said("It is now optional." if now.patch.optional else "It is no longer optional."))
    lines = {
        "Version": ([was.patch.version or "none"], [now.patch.version or "none"]),
        "Needs": ([ref.title for ref in was.needs], [ref.title for ref in now.needs]),
        "Excludes": ([ref.title for ref in was.excludes], [ref.title for ref in now.excludes]),
        "Credit": (list(was.patch.about.credits), list(now.patch.about.credits)),
    }
    for label, (before, after) in lines.items():
        if set(before) != set(after):
            yield Remark(said(f"{label}: ", arrow((", ".join(before),), (", ".join(after),))))


def _workings(sides: Sides, was: LinkedPatch, now: LinkedPatch) -> Iterator[Detail]:
    """How an optional patch has changed, from the two books that have it alone."""
    if now.ref in sides.new.applied or was.patch.changes == now.patch.changes:
        return
    old, new = (side.compiled.alone.patch(now.ref).within for side in (sides.old, sides.new))
    if old.ok and new.ok:
        alone = Sides(old, new, sorted(old.linked.changed | new.linked.changed))
        for change, _ in declaration_changes(alone, follow=False):
            ending = ":" if change.details else "."
            yield Remark(said(f"Where it is played, {change.title} is {change.change}{ending}"))
            yield from change.details


def _passages(side: Side, ref: PatchRef) -> dict[str, Passage]:
    patch = side.compiled.alone.patch(ref)
    if not patch.within.ok:
        return {}
    text = patch.text
    blocks = {"": text.about.prose, "Problem": text.problem, "Solution": text.solution}
    for ruling in text.about.rulings:
        label = f"Ruling: {ruling.question}" if ruling.question else "Ruling"
        blocks[label] = (*blocks[label], "\n\n", *ruling.prose) if label in blocks else ruling.prose
    return {label: patch.within.figures.prose(prose) for label, prose in blocks.items()}


def _words(before: dict[str, Passage], after: dict[str, Passage]) -> Iterator[Detail]:
    for label in {**after, **before}:
        yield from passage_notes(label, before.get(label, ()), after.get(label, ()))
