"""The heavy parts of a build, as jobs that any process can do. A job's only effect is to fill the memory.

The build proper then runs in one process and in its one order, and finds that work done. So what it writes
and reports never depends on who did what, and a job that fails or is never done only costs it time.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from rulewright.diagnostics import has_errors
from rulewright.pipeline import Compiler
from rulewright.pipeline.loading import package_files
from rulewright.storage.garbage import collecting_by_hand

Kind = Literal["words", "scripts", "resolvers"]  # in the order in which a build wants them


class Wanted(NamedTuple):
    """What a command will ask of each book, beyond its diagnostics. `templates` are the author's."""

    code: bool = True
    site: bool = True
    is_rehearsal: bool = False
    templates: Path | None = None

    @property
    def kinds(self) -> list[Kind]:
        is_wanted: dict[Kind, bool] = {"words": True, "scripts": self.site, "resolvers": self.code}
        return [kind for kind in is_wanted if is_wanted[kind]]


class Job(NamedTuple):
    kind: Kind
    book: str
    wanted: Wanted

    def key(self, compiler: Compiler) -> object:
        """It is in the memory once the job has been done."""
        return "job", self.kind, compiler.sources(self.book), self.wanted


@collecting_by_hand()
def take_jobs(
    compiler: Compiler,
    jobs: Sequence[Job],
    claims: Path,
    progress: Callable[..., None],
    is_enough: Callable[[], bool] = lambda: False,
) -> None:
    """Does those that no other process has claimed. After one that fails, nobody starts another."""
    memory = compiler.library.memory
    try:
        for number, job in enumerate(jobs):
            if is_enough():
                break
            if _claim(claims, number):
                progress(f"Working on {job.book}", len(os.listdir(claims)) - 1, len(jobs))
                memory.get(job.key(compiler), partial(_do, compiler, job))
                memory.save()
                if job.kind == "words":  # the other kinds leave too little to be worth a collection
                    compiler.tidy(job.book)
                    gc.collect()
                gc.freeze()  # what is left is books, which later collections need not go through
    except Exception:  # the build proper will meet it again, and report it in its turn
        for number in range(len(jobs)):
            _claim(claims, number)


def _claim(claims: Path, number: int) -> bool:
    with suppress(OSError):
        os.mkdir(claims / str(number))
        return True
    return False


class _FaultyBookError(Exception):
    pass


def _do(compiler: Compiler, job: Job) -> None:
    compiled, wanted = compiler.book(job.book), job.wanted
    if has_errors(compiler.diagnose(compiled) if job.kind == "words" else compiled.diagnostics):
        raise _FaultyBookError
    if job.kind == "resolvers":
        package_files(compiled)
    elif wanted.site:
        from rulewright.site.pages import prepare_scripts, prepare_words

        if job.kind == "scripts":
            prepare_scripts(compiled)
        else:
            prepare_words(compiler, compiled, wanted.templates, is_rehearsal=wanted.is_rehearsal)
