"""Names, types, ranges, table coverage and prose drift: a linked book becomes a typed one."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulewright.checking.checked import Checked, check, check_text

__all__ = ["Checked", "check", "check_text"]


def __getattr__(name: str) -> object:
    # The back ends import this package for the typed tree alone, and should not pay for the checker.
    if name in __all__:
        from rulewright.checking import checked

        return getattr(checked, name)
    raise AttributeError(name)
