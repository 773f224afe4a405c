"""The pace of Python's garbage collector."""

import gc


def collect_seldom() -> None:
    """A compiler's trees live long and hold few circles: at the usual pace, collecting is mostly wasted."""
    gc.set_threshold(700_000, 2, 4)


def collect_sooner() -> None:
    """For a process that stays open beside an editor, where the memory held counts for more."""
    gc.set_threshold(50_000, 10, 20)
