"""A book, what it extends and its patches become one flat book that remembers who changed what."""

from rulewright.linking.linker import Linker, link_file

__all__ = ["Linker", "link_file"]
