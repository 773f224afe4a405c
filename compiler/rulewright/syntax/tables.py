"""Loads the grammar into Lark. Its tables are slow to work out, so they are kept in the user's cache."""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import lark

from rulewright.cache import cache_folder
from rulewright.shipped_files import grammar_file

_OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",
    "start": ["item", "question", "listing"],
    "keep_all_tokens": True,
    "maybe_placeholders": False,
}
_SEAL_BYTES = hashlib.sha256().digest_size


def load(builder: object | None) -> lark.Lark:
    """A parser that calls `builder` as it goes; with none, one that makes Lark's own trees."""
    grammar = grammar_file().read_text(encoding="utf-8")
    key = hashlib.sha256(repr((grammar, _OPTIONS, lark.__version__, sys.version_info[:2])).encode())
    cache = cache_folder() / f"grammar-{key.hexdigest()[:16]}"

    def parser(tables: Path | None) -> lark.Lark:
        return lark.Lark(grammar, transformer=builder, cache=str(tables) if tables else False, **_OPTIONS)

    with suppress(OSError):
        if _is_whole(cache):
            return parser(cache)
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            draft = Path(scratch, cache.name)
            made = parser(draft)
            tables = draft.read_bytes()
            draft.write_bytes(tables + hashlib.sha256(tables).digest())
            os.replace(draft, cache)
            return made
    return parser(None)


def _is_whole(cache: Path) -> bool:
    # Lark notices tables that are cut short, but not a changed byte. It ignores our seal at the end.
    stored = cache.read_bytes() if cache.is_file() else b""
    return hashlib.sha256(stored[:-_SEAL_BYTES]).digest() == stored[-_SEAL_BYTES:]
