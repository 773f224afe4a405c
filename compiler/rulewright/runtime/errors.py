"""The ways in which a rule can fail."""

from __future__ import annotations


class RuleError(ValueError):
    """A rule could not be resolved. `where` is the place, such as `attack.hit`, and `reason` the cause."""

    limit = False

    def __init__(self, reason: str, where: str = "") -> None:
        super().__init__(reason, where)
        self.reason = reason
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}" if self.where else self.reason


class LimitError(RuleError):
    """The rule may be sound, but it asks for more than Rulewright's limits allow."""

    limit = True


class DiceError(RuleError):
    """The dice given as `Rolls` are not those that the rule needs."""


class OutOfDice(DiceError):
    """The rule needs another die, with `sides` sides."""

    sides = 0
