"""The pace of Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """A compiler's trees live long and hold few circles: at the usual pace, collecting is mostly wasted."""
    gc.set_threshold(700_000, 2, 4)


@contextmanager
def collecting_by_hand() -> Iterator[None]:
    """For work that collects at its own pauses, and freezes what it keeps. The collector is a last resort."""
    before = gc.get_threshold()
    gc.set_threshold(2_000_000, *before[1:])
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*before)


def collect_sooner() -> None:
    """For a process that stays open beside an editor, where the memory held counts for more."""
    gc.set_threshold(50_000, 10, 20)
