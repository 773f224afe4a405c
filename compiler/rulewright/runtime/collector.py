"""Spares a large question the garbage collector, which would go through all that it keeps many times."""

from __future__ import annotations

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
_SELDOM_ENOUGH = 100_000  # a program that has chosen so high a threshold is left to itself
_WORTH_PROMOTING = 20_000  # objects


class _Collector:
    def __init__(self) -> None:
        self._promoted = False

    def slow_down(self) -> int:
        """Gives the threshold that `resume` must put back; 0 if it was left alone."""
        young = gc.get_threshold()[0]
        if not gc.isenabled() or not 0 < young < _SELDOM_ENOUGH:
            return 0
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return young

    def resume(self, young: int) -> None:
        """What the question made is in the caches, so it joins the oldest generation without a look."""
        if gc.get_count()[0] > _WORTH_PROMOTING and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
            self._promoted = True
        gc.set_threshold(young)

    def catch_up(self) -> None:
        """Python does not count promoted objects towards its next full collection."""
        if self._promoted and gc.isenabled():
            self._promoted = False
            gc.collect()


collector = _Collector()
