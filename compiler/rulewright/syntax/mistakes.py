"""Says in plain words why the parser is stuck."""

from rulewright.diagnostics import Diagnostic, error
from rulewright.syntax.engine import Stuck


def explain(stuck: Stuck) -> Diagnostic:
    token = stuck.tokens[stuck.index]
    found = f"`{token.span.text}`" if token.text else "This line's end or indentation"
    return error("syntax", token.span, f"{found} does not fit here.", f"Expected: {sorted(stuck.expected)}")
