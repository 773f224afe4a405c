"""The one front door for input: folders, `.rule` files and spreadsheets -> parsed books."""

from rulewright.reading.books import BookFiles
from rulewright.reading.folders import is_version
from rulewright.reading.library import Library

__all__ = ["BookFiles", "Library", "is_version"]
