"""A book's calculators, and the scripts that tell its pages of their forms."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rulewright.checking import book as b
from rulewright.checking.left_out import prose_only_specials
from rulewright.naming.addresses import Address, book_folder, calculator_pages
from rulewright.pipeline import Compiled
from rulewright.site.assets import FOLDER, exporting
from rulewright.site.bearing import first_name
from rulewright.site.forms import Data, Forms, Function, can_be_tried
from rulewright.site.volumes import Volume

# While serving, a book whose sources have not changed stays the same object, and so keeps its forms.
_FORMS: WeakKeyDictionary[Compiled, tuple[Data, Data]] = WeakKeyDictionary()


class Calculator(NamedTuple):
    key: str  # its rule's first name, which is the same in every book that inherits it
    title: str
    rule: b.Rule
    address: Address


def calculators_of(book: b.Book) -> list[Calculator]:
    marked = {
        first_name(it): (it.about.calculator.title, it)
        for it in book.declarations.values()
        if isinstance(it, b.Rule) and it.about.calculator
    }
    pages = calculator_pages(book.name, marked)
    return [Calculator(key, title, rule, pages[key]) for key, (title, rule) in marked.items()]


def form_scripts(volume: Volume, volumes: Sequence[Volume]) -> dict[str, Callable[[], bytes]]:
    """By path: what makes the book's own script, and each chapter's forms by their rules' names."""

    def of_chapter(names: Sequence[str]) -> bytes:
        forms = forms_of(volume.compiled)[0]
        return _script({name: forms[name] for name in names})

    scripts = {book_folder(volume.name): lambda: _script(_book_forms(volume, volumes))}
    for chapter in volume.chapters:
        if names := [it.name for it in chapter.declarations if can_be_tried(it)]:
            scripts[chapter.address.page] = partial(of_chapter, names)
    return {f"{FOLDER}/forms/{path}.js": make for path, make in scripts.items()}


def _book_forms(volume: Volume, volumes: Sequence[Volume]) -> Data:
    """A `BookForms` of `static/tryit/types.js`."""
    book, calculators = volume.book, forms_of(volume.compiled)[1]
    relatives = [it for it in volumes if it is not volume and _root(it) is _root(volume)]
    rivals = [it for it in relatives if not _is_army(it)]
    return {
        "book": _named(volume),
        "calculators": {
            key: form | {"books": [_named(it) for it in rivals if key in forms_of(it.compiled)[1]]}
            for key, form in calculators.items()
        },
        "armies": [it for army in relatives if _is_army(army) for it in _lists(army, book)],
        "proseOnly": list(prose_only_specials(book, volume.compiled.memory.fact)),
        "aliases": {
            old: name
            for old, name in book.aliases.items()
            if isinstance(book.declarations.get(name), b.Special)
        },
    }


def _script(data: Data) -> bytes:
    # As a text, since `__proto__` in an object literal is no plain key.
    text = json.dumps(json.dumps(data, separators=(",", ":")))
    return exporting(f"JSON.parse({text})")


def forms_of(compiled: Compiled) -> tuple[Data, Data]:
    """Those of "Try it", and those of the calculators."""
    memory, declarations = compiled.memory, compiled.book.declarations

    def made() -> tuple[Data, Data]:
        forms, tried = Forms(compiled), filter(can_be_tried, declarations.values())
        return (
            {it.name: forms.to_try(it) for it in tried if isinstance(it, Function)},
            {it.key: forms.of(it.rule, it.rule.about.calculator) for it in calculators_of(compiled.book)},
        )

    if compiled not in _FORMS:
        key = "forms", list(declarations), memory.questions_digest()
        _FORMS[compiled] = memory.by_logic(key, declarations, made)
    return _FORMS[compiled]


def _root(volume: Volume) -> Volume:
    return [volume, *volume.ancestors()][-1]


def _is_army(volume: Volume) -> bool:
    """It adds catalogues to the book that it extends, and changes nothing there."""
    has_changes = any(patch.applied and patch.touches for patch in volume.book.patches)
    return bool(volume.parent and not has_changes and _own_catalogues(volume))


def _own_catalogues(volume: Volume) -> list[b.Catalogue]:
    declarations = volume.book.declarations.values()
    return [it for it in declarations if isinstance(it, b.Catalogue) and it.origin.book == volume.name]


def _lists(army: Volume, book: b.Book) -> Iterator[Data]:
    """Only the titles of the rows: the army's own data is fetched when one is chosen."""
    for catalogue in _own_catalogues(army):
        if catalogue.name not in book.declarations and catalogue.record in book.declarations:
            is_named = army.title.casefold() in catalogue.title.casefold()
            yield {
                "book": book_folder(army.name),
                "name": catalogue.name,
                "title": catalogue.title if is_named else f"{army.title}: {catalogue.title}",
                "record": catalogue.record,
                "rows": [(row.name, row.title) for row in catalogue.rows],
            }


def _named(volume: Volume) -> Data:
    return {"name": volume.name, "title": volume.title, "folder": book_folder(volume.name)}
