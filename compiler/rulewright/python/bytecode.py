"""Compiles a piece of generated Python, unless that very text has been compiled before.

An edit leaves the text of most rules that reach it as it was.
"""

import __future__

import marshal
import sys
from functools import lru_cache
from types import CodeType

from rulewright.storage.memory import Memory


def code_of(text: str, memory: Memory) -> CodeType:
    if not memory.keeps:
        return _compiled_lately(text)
    key = "bytecode", text, sys.flags.optimize
    code: CodeType = marshal.loads(memory.get(key, lambda: marshal.dumps(_compiled(text))))
    return code


def _compiled(text: str) -> CodeType:
    code: CodeType = compile(text, "<rules>", "exec", __future__.annotations.compiler_flag, dont_inherit=True)
    return code


_compiled_lately = lru_cache(maxsize=4096)(_compiled)
