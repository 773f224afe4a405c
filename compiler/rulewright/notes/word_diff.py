"""Shows how one text became another, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rulewright.notes.model import Mark, Piece, Pieces

# A word keeps the space before it. Punctuation stands apart, so that a new ending leaves its word unmarked.
_TOKEN = re.compile(r" ?(?:[^ ]+?(?=[.,;:!?)]*(?: |$))|[.,;:!?)])")
_LONGEST_COMPARED = 2_000  # words; the comparison is quadratic
_LEAST_ALIKE = 0.4  # below this, marks would be harder to read than the two texts whole
_CONTEXT = 14  # words kept on either side of a change
_STUB = 3  # words
_CLAUSE = 8  # words: a longer run that is all new is shown as whole sentences
_SENTENCE = 30  # words
_BRIDGE = 8  # letters: a shorter unchanged run between two changes only breaks up the reading

Tokens = Sequence[str]
Run = tuple[Tokens, Tokens, Tokens]


def word_diff(before: str, after: str) -> Pieces:
    old, new = (_TOKEN.findall(" " + " ".join(text.split())) for text in (before, after))
    runs = _at_stops(list(_runs(old, new)))
    pieces: list[tuple[str, Mark]] = []
    for index, (kept, deleted, inserted) in enumerate(runs):
        pieces.append((_shortened(kept, opens=index == 0, closes=not deleted and not inserted), "plain"))
        edits: list[tuple[str, Mark]] = [("".join(deleted), "deleted"), ("".join(inserted), "inserted")]
        for text, mark in edits:
            pieces += [(" " if text.startswith(" ") else "", "plain"), (text.lstrip(), mark)]
    shown = [(text, mark) for text, mark in pieces if text]
    if shown:
        shown[0] = shown[0][0].lstrip(), shown[0][1]
    return tuple(Piece((text,), mark) for text, mark in shown if text)


def _runs(old: Tokens, new: Tokens) -> Iterator[Run]:
    """Unchanged words, then those deleted and those inserted after them."""
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    kept, tail = old[:start], old[len(old) - end :]
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    blocks = []
    if max(len(old), len(new)) <= _LONGEST_COMPARED:
        found = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        blocks = [block for block in found if len("".join(old[block.a : block.a + block.size])) > _BRIDGE]
    if 2 * sum(block.size for block in blocks) < _LEAST_ALIKE * (len(old) + len(new)):
        blocks = []
    if not blocks and min(len(old), len(new)) > _STUB:
        # A sentence that is all new reads better whole than with its first word and full stop left over.
        stub = kept[max((index + 1 for index, token in enumerate(kept) if token in ".!?"), default=0) :]
        is_long = min(len(old), len(new)) > _CLAUSE
        if len(stub) <= (_SENTENCE if is_long else _STUB):
            kept, old, new = kept[: len(kept) - len(stub)], [*stub, *old], [*stub, *new]
        rest = next((index + 1 for index, token in enumerate(tail) if token in ".!?"), 0)
        if rest <= (_SENTENCE if is_long else 1):
            old, new, tail = [*old, *tail[:rest]], [*new, *tail[:rest]], tail[rest:]
    in_old = in_new = 0
    for block in blocks:
        yield kept, old[in_old : block.a], new[in_new : block.b]
        in_old, in_new = block.a + block.size, block.b + block.size
        kept = old[block.a : in_old]
    yield kept, old[in_old:], new[in_new:]
    yield tail, (), ()


def _at_stops(runs: list[Run]) -> list[Run]:
    """A new last sentence, rather than ". A new last sentence" before the old full stop."""
    for index in range(len(runs) - 1):
        (kept, deleted, inserted), (after, *edits) = runs[index], runs[index + 1]
        edit = deleted or inserted
        if not (deleted and inserted) and edit and after and edit[0] == after[0] and edit[0] in ".!?,;":
            edit = [*edit[1:], after[0]]
            runs[index] = [*kept, after[0]], deleted and edit, inserted and edit
            runs[index + 1] = after[1:], edits[0], edits[1]
    return runs


def _common_start(first: Tokens, second: Tokens) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _shortened(kept: Tokens, *, opens: bool, closes: bool) -> str:
    """Leaves out whole sentences that are far from any change."""
    starts = [
        index + 1 for index, token in enumerate(kept[:-1]) if token in ".!?" and kept[index + 1][0] == " "
    ]
    head = 0 if opens else next((start for start in starts if start >= _CONTEXT), len(kept))
    tail = (
        len(kept) if closes else max((start for start in starts if start <= len(kept) - _CONTEXT), default=0)
    )
    if tail - head < _CONTEXT:
        return "".join(kept)
    return "".join([*kept[:head], " …", *kept[tail:]])
