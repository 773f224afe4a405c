"""The heavy parts of a build, as jobs that any process can do. A job's only effect is to fill the memory.

The build proper then runs in one process and in its one order, and finds that work done. So what it writes
and reports never depends on who did what, and a job that fails or is never done only costs it time.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from rulewright.diagnostics import has_errors
from rulewright.pipeline import Compiled, Compiler
from rulewright.pipeline.loading import package_files

Kind = Literal["words", "code"]


class Wanted(NamedTuple):
    """What a command will ask of each book, beyond its diagnostics. `templates` are the author's."""

    code: bool = True
    site: bool = True
    is_rehearsal: bool = False
    templates: Path | None = None


class Job(NamedTuple):
    kind: Kind
    book: str
    wanted: Wanted

    def key(self, compiler: Compiler) -> object:
        """It is in the memory once the job has been done."""
        return "job", self.kind, compiler.sources(self.book), self.wanted


def take_jobs(
    compiler: Compiler, jobs: Sequence[Job], claims: Path, progress: Callable[..., None], *, is_worker: bool
) -> None:
    """Does those that no other process has claimed. After one that fails, nobody starts another."""
    memory, done = compiler.library.memory, set[str]()
    try:
        for job in _in_turn(compiler, jobs, done, is_worker):
            if _claim(claims, jobs.index(job)):
                progress(f"Working on {job.book}", len(os.listdir(claims)) - 1, len(jobs))
                memory.get(job.key(compiler), partial(_do, compiler, job))
                memory.save()
                done.add(job.book)
                if job.kind == "words":  # the other kind leaves too little to be worth a collection
                    compiler.tidy(job.book)
                    gc.collect()
                gc.freeze()  # what is left is books, which later collections need not go through
    except Exception:  # the build proper will meet it again, and report it in its turn
        for number in range(len(jobs)):
            _claim(claims, number)
    finally:
        gc.unfreeze()


def _in_turn(compiler: Compiler, jobs: Sequence[Job], done: set[str], is_worker: bool) -> Iterator[Job]:
    """`done` grows as this goes: it has the books that this process has worked on."""
    # The first book is the one that others are likely to draw on, so its two jobs start at once.
    yield jobs[0 if is_worker else 1]
    yield from (job for job in jobs if job.kind == "words")
    if not is_worker:  # the build proper needs every book, and by then nobody could work meanwhile
        for job in jobs:
            compiler.book(job.book)
    # The code is light, so it fills the gaps at the end. It is lighter still for a book at hand.
    yield from sorted((job for job in jobs if job.kind == "code"), key=lambda job: job.book not in done)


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
    if job.kind == "code":
        _write_code(compiled, wanted)
    elif wanted.site:
        from rulewright.site.pages import prepare_words

        prepare_words(compiler, compiled, wanted.templates, is_rehearsal=wanted.is_rehearsal)


def _write_code(compiled: Compiled, wanted: Wanted) -> None:
    package_files(compiled)
    if wanted.site:
        from rulewright.site.pages import prepare_scripts

        prepare_scripts(compiled)
