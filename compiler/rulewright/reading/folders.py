"""Which files and folders count, in what order, and whether a path stays where it may."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

RELEASES = "releases"

_VERSION = re.compile(r"[^\W_](?:[\w.+-]{0,62}[^\W_])?")


def is_version(text: str) -> bool:
    """Whether `text` can name a release: `1.0`, `2026-03`, `3.0-beta`. It is then safe as a folder's name."""
    return bool(_VERSION.fullmatch(text)) and ".." not in text


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def in_order(paths: Iterable[Path]) -> list[Path]:
    """As a file manager lists them, on any system: whatever the case, and `2-magic` before `10-armies`."""

    def key(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), folded(path.name)), path.name

    return sorted(paths, key=key)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, but for hidden files and editors' backup and lock files."""
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return []
    return in_order(folder / name for name in names if not name.startswith((".", "~", "#")))


def is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".rule" and not os.path.isdir(path)


def rule_files(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if is_rule_file(path)]


def inner_folders(folder: Path) -> list[Path]:
    """Those that hold `.rule` files. A name that starts with `_` sets a folder aside."""
    return [path for path in entries(folder) if not path.name.startswith("_") and rule_files(path)]


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def is_within(path: Path, boundary: Path) -> bool:
    """With every link followed."""
    return real(path).is_relative_to(real(boundary))


def on_disk(folder: Path, written: str) -> Path:
    """The file that `written` means, with either slash, however its case and accents are stored."""
    path = folder
    for part in re.split(r"[/\\]", written):
        if not os.path.lexists(path / part):
            alike = [entry.name for entry in entries(path) if folded(entry.name) == folded(part)]
            part = alike[0] if len(alike) == 1 else part
        path /= part
    return path
