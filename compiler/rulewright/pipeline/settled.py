"""Remembers the check of a book that extends nothing and that nobody edits: a shipped or frozen one."""

import os
from collections.abc import Callable
from typing import Any

from rulewright.checking import Checked
from rulewright.diagnostics.source import NOWHERE, Source
from rulewright.linking.model import LinkedBook
from rulewright.reading import Library
from rulewright.reading.books import BookFiles
from rulewright.storage.memory import given
from rulewright.storage.pickling import Reducers
from rulewright.syntax import nodes


def is_settled(library: Library, files: BookFiles, linked: LinkedBook) -> bool:
    """Storing a check costs as much as making it. Sheets' cells are sources that cannot be found again."""
    is_edited = files.library.version is None and not library.is_shipped(files)
    is_alone = linked.complete and not (linked.parent or linked.applied or linked.offered)
    return is_alone and not (is_edited or any(map(os.path.isfile, files.sheet_paths.values())))


def remembered_check(files: BookFiles, linked: LinkedBook, check: Callable[[], Checked]) -> Checked:
    """The typed book knows some of the linked one's parts by identity, so those are not stored with it."""
    abouts = [about for chapter in linked.chapters for about, _ in chapter.abouts]
    parts = [linked, *abouts, *(file.span.source for file in files.files), NOWHERE.source]
    numbers = {id(part): number for number, part in enumerate(parts)}

    def by_number(part: object) -> Any:
        return (_given_part, (numbers[id(part)],)) if id(part) in numbers else part.__reduce_ex__(5)

    reducers = Reducers(dict.fromkeys([LinkedBook, nodes.About, Source], by_number))
    key = "check", files.name, files.contents_digest if files.library.version else files.digest
    return files.library.memory.get(key, check, reducers, parts)


def _given_part(number: int) -> object:
    return given()[number]
