"""Sorts a book's changes under the patches that made them, chapter by chapter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain

from attrs import Factory, evolve, frozen

from rulewright.linking.contents import chapter_key
from rulewright.linking.model import PatchRef
from rulewright.notes.model import Change, Detail, Logic, MarkedTable, Notes, Remark


@frozen
class Section:
    """A chapter. Each patch has its story in one chapter; what it does elsewhere is among the `others`."""

    title: str
    stories: dict[PatchRef, list[Change]] = Factory(dict)
    others: list[Change] = Factory(list)
    elsewhere: dict[PatchRef, list[str]] = Factory(dict)  # the titles of what a story leaves to those


def sections(notes: Notes, written_in: Mapping[PatchRef, str]) -> list[Section]:
    """All but the minor changes. `written_in` has the chapter of each patch that is to be told."""
    shares = {
        chapter.title: [
            share for change in chapter.changes if not change.is_minor for share in by_patch(change)
        ]
        for chapter in notes.chapters
    }
    touched: dict[PatchRef, Counter[str]] = {ref: Counter() for ref in written_in}
    for title, changes in shares.items():
        for ref in (ref for change in changes for ref in change.patches if ref in touched):
            touched[ref][title] += 1
    found = {title: Section(title) for title in shares}
    titles = {chapter_key(title): title for title in shares}
    elsewhere: dict[PatchRef, list[str]] = {ref: [] for ref in written_in}
    for ref, chapter in written_in.items():
        home = titles.get(chapter_key(chapter), chapter or "General")
        if touched[ref] and home not in touched[ref]:
            home = touched[ref].most_common(1)[0][0]
        section = found.setdefault(home, Section(home))
        section.stories[ref] = []
        section.elsewhere[ref] = elsewhere[ref]
    for title, changes in shares.items():
        section = found[title]
        for change in changes:
            is_told_here = len(change.patches) == 1 and change.patches[0] in section.stories
            (section.stories[change.patches[0]] if is_told_here else section.others).append(change)
            for ref in () if is_told_here else change.patches:
                if ref in elsewhere and change.title not in elsewhere[ref]:
                    elsewhere[ref].append(change.title)
    return [section for section in found.values() if section.stories or section.others]


def by_patch(change: Change) -> list[Change]:
    """A change that several patches made, as the part that each made alone and then the rest."""
    if len(change.patches) < 2 or change.change != "changed":
        return [change]
    parts: dict[tuple[PatchRef, ...], list[Detail]] = {}
    for patches, detail in chain.from_iterable(map(_authored, change.details)):
        known = tuple(ref for ref in patches if ref in change.patches)
        parts.setdefault(known or change.patches, []).append(detail)
    return [evolve(change, patches=patches, details=tuple(details)) for patches, details in parts.items()]


def _authored(detail: Detail) -> Iterator[tuple[tuple[PatchRef, ...], Detail]]:
    if isinstance(detail, Logic) and not detail.before and all(line.amends for line in detail.after):
        for patches in dict.fromkeys(line.patches for line in detail.after):
            yield patches, Logic((), tuple(line for line in detail.after if line.patches == patches))
    else:
        yield detail.patches if isinstance(detail, Remark | MarkedTable) else (), detail
