"""Text -> nodes with spans; table cells; prose; the formatter."""

from rulewright.syntax.parser import parse_expression, parse_file
from rulewright.syntax.words import RESERVED

__all__ = ["RESERVED", "parse_expression", "parse_file"]
