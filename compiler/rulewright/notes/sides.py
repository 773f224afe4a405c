"""The two books of a comparison, and which of the older one's names stand for which of the newer one's."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

from attrs import evolve

from rulewright.checking import book as b
from rulewright.checking import walk
from rulewright.english.text import Reference, Words
from rulewright.figures.model import Answer, Json
from rulewright.linking.model import LinkedBook, LinkedPatch, PatchRef
from rulewright.pipeline import Compiled
from rulewright.syntax import nodes


class _Renameable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def former_names(self) -> tuple[str, ...]: ...


Named = TypeVar("Named", bound=_Renameable)


def match_names(olds: Iterable[Named], news: Sequence[Named]) -> dict[str, Named]:
    """By each new name, the old thing that has that name, or else shares a former one."""
    left = {old.name: old for old in olds}
    found = {new.name: left.pop(new.name) for new in news if new.name in left}
    by_any_name = {name: old for old in left.values() for name in (*old.former_names, old.name)}
    for new in news:
        for name in () if new.name in found else (new.name, *reversed(new.former_names)):
            if name in by_any_name and by_any_name[name].name in left:
                found[new.name] = left.pop(by_any_name[name].name)
                break
    return found


def parts_of(declaration: b.Declaration) -> Sequence[b.Row | b.KindMember]:
    if isinstance(declaration, b.Catalogue):
        return declaration.rows
    return declaration.members if isinstance(declaration, b.Kind) else ()


def lineage(linked: LinkedBook | None) -> Iterator[LinkedBook]:
    while linked is not None:
        yield linked
        linked = linked.parent


class Side:
    """One book. Its methods give names, words and answers in a form that a `rename` leaves unchanged."""

    def __init__(self, compiled: Compiled) -> None:
        self.compiled = compiled
        self.book = compiled.book
        self.linked = compiled.linked
        self.english = compiled.english
        self.figures = compiled.figures
        self.new_names: dict[str, str] = {}
        self.new_part_names: dict[tuple[str, str], str] = {}
        self.new_titles: dict[str, str] = {}  # of rows, whose `name` field holds them
        self.unshared_fields: dict[frozenset[str], set[str]] = {}  # by all the fields of their record

    def name(self, name: str) -> str:
        return self.new_names.get(name, name)

    def part(self, owner: str, part: str) -> str:
        return self.new_part_names.get((owner, part), part)

    def words(self, words: Words) -> Hashable:
        """Adjacent plain runs count as one, however they were split."""
        return "".join(
            f"\0{self.name(run.name)}.{self.part(run.name, run.part or '')}\0"
            if isinstance(run, Reference)
            else run
            if isinstance(run, str)
            else run.text
            for run in words
        )

    def answer(self, answer: Answer) -> str:
        if not isinstance(answer.data, str | list | dict):
            return answer.key
        return json.dumps(self.data(answer.data), sort_keys=True)

    def data(self, data: Json) -> Json:
        if isinstance(data, list):
            return [self.data(item) for item in data]
        if isinstance(data, dict):
            unshared = self.unshared_fields.get(frozenset(data) - {"effect"}, ())
            return {name: self.data(value) for name, value in data.items() if name not in unshared}
        if isinstance(data, str) and self._spellings:
            renamed = re.sub(r"[^\s(),]+", lambda word: self._spellings.get(word[0], word[0]), data)
            return self.new_titles.get(data, renamed)
        return data

    @cached_property
    def _spellings(self) -> Mapping[str, str]:
        parts = {part: new for (_, part), new in self.new_part_names.items()}
        return {**self.new_titles, **parts, **self.new_names}

    @cached_property
    def applied(self) -> Mapping[PatchRef, LinkedPatch]:
        """Its own patches and those of the books that it extends, oldest first."""
        return {patch.ref: patch for book in reversed([*lineage(self.linked)]) for patch in book.applied}


class Sides:
    """With `names`, all other declarations are taken to be the same in both books."""

    def __init__(self, old: Compiled, new: Compiled, names: Collection[str] | None = None) -> None:
        self.old, self.new = Side(old), Side(new)
        self.is_one_book = names is None and old.linked.name == new.linked.name
        olds, news = (_declarations(book.book, names) for book in (old, new))
        self.counterparts = match_names(olds, news)
        if self.is_one_book:
            self._guess_renames(olds, news)
        matched = {each.name for each in self.counterparts.values()}
        self.removed = [each for each in olds if each.name not in matched]
        self.present = news
        for after in news:
            before = self.counterparts.get(after.name)
            if before is not None and before is not after:
                self._note_renames(before, after)

    def _note_renames(self, before: b.Declaration, after: b.Declaration) -> None:
        if before.name != after.name:
            self.old.new_names[before.name] = after.name
        parts = match_names(parts_of(before), parts_of(after))
        for part in parts_of(after):
            if (was := parts.get(part.name)) is not None:
                if was.name != part.name:
                    self.old.new_part_names[before.name, was.name] = part.name
                if was.title != part.title:
                    self.old.new_titles[was.title] = part.title
        if isinstance(after, b.Record | b.Effect):
            was_in, now_in = (frozenset(each.name for each in walk.inputs_of(one)) for one in (before, after))
            for side, own, other in ((self.old, was_in, now_in), (self.new, now_in, was_in)):
                if own - other:
                    side.unshared_fields[own] = set(own - other)

    def _guess_renames(self, olds: Sequence[b.Declaration], news: Sequence[b.Declaration]) -> None:
        """An author who edits their own book just types a new name, but the rest gives it away."""
        matched = {each.name for each in self.counterparts.values()}
        gone = [
            each for each in olds if each.name not in matched and each.name not in self.new.linked.removed
        ]
        come = [each for each in news if each.name not in self.counterparts]
        for likeness in (_same_title, _same_body):
            groups: dict[Hashable, tuple[list[b.Declaration], list[b.Declaration]]] = {}
            for place, side, declarations in ((0, self.old, gone), (1, self.new, come)):
                for each in declarations:
                    if key := likeness(side.linked.entries[each.name].declaration):
                        groups.setdefault(key, ([], []))[place].append(each)
            for befores, afters in groups.values():
                is_free = len(befores) == len(afters) == 1 and befores[0].name not in matched
                if is_free and afters[0].name not in self.counterparts:
                    self.counterparts[afters[0].name] = befores[0]
                    matched.add(befores[0].name)

    def responsible(self, before: Sequence[PatchRef], after: Sequence[PatchRef]) -> tuple[PatchRef, ...]:
        """Of the patches that touched something in either book, those that are not the same in both."""
        shared = set(before).intersection(after)
        found = (ref for ref in (*after, *before) if ref not in shared or self._was_edited(ref))
        return tuple(dict.fromkeys(found))

    def _was_edited(self, ref: PatchRef) -> bool:
        if not self.is_one_book:
            return False
        before, after = self.old.applied.get(ref), self.new.applied.get(ref)
        return before is None or after is None or before.patch.changes != after.patch.changes


def _declarations(book: b.Book, names: Collection[str] | None) -> list[b.Declaration]:
    if names is None:
        return list(book.declarations.values())
    return [book.declarations[name] for name in names if name in book.declarations]


def _same_title(declaration: nodes.Declaration) -> Hashable:
    return declaration.title and (type(declaration).__name__, declaration.title)


def _same_body(declaration: nodes.Declaration) -> Hashable:
    """None for one so slight that two could well be alike by chance."""
    words = tuple(
        word
        for part in declaration.about.prose.parts
        for word in (part.text.split() if isinstance(part, nodes.Words) else [part])
    )
    match declaration:
        case nodes.Value() | nodes.Effect() | nodes.Rule(result=None) if not words:
            return None
        case nodes.Special(traits=traits) if not words and traits == nodes.Traits():
            return None
    return evolve(declaration, name=nodes.Name(""), title=None, about=nodes.About()), words
