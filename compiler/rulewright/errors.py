"""The exceptions that end a command, or a call from Python, with something to tell the user."""

from collections.abc import Iterable

from rulewright.diagnostics import Diagnostic, error
from rulewright.source import NOWHERE


class RulesError(Exception):
    """The rules, or a question put to them, are wrong. Its text is the diagnostics, drawn with their lines."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        from rulewright.drawing import plain_report

        return "\n" + plain_report(self.diagnostics)


class Refusal(RulesError):
    """Something cannot be done, for a reason that has no place in a rule file."""

    def __init__(self, message: str, hint: str | None = None, code: str = "output") -> None:
        super().__init__([error(code, NOWHERE, message, hint)])
