"""Shares a large build's jobs among the cores.

A worker is a new Python, on every system, and is given nothing but the list of jobs. It has no output of its
own, ignores Ctrl-C, and ends when its standard input does: when the command stops it, or dies.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulewright.diagnostics import DiagnosticError
from rulewright.output.jobs import Job, Kind, Wanted, take_jobs
from rulewright.pipeline import Compiler
from rulewright.reading import Library
from rulewright.runtime.meters import cores
from rulewright.storage.garbage import collect_seldom
from rulewright.storage.memory import Memory

WORTH_A_WORKER = 100_000  # bytes of rules in a book, with those that it draws on
_MOST_PROCESSES = 4  # each holds the books that the others extend


class _Orders(NamedTuple):
    rules: Path
    memory: Path | None
    jobs: Sequence[Job]
    claims: Path
    most_digits: int


def share_out(compiler: Compiler, wanted: Wanted, progress: Callable[..., None]) -> None:
    """Fills the compiler's memory for all its books, if several large ones are not there yet."""
    library = compiler.library
    if library.memory.path is None or len(library.names) < 2 or cores() < 2:
        return
    jobs = _jobs_left(compiler, wanted)
    processes = min(cores(), len({job.book for job in jobs}), _MOST_PROCESSES)
    if processes < 2:
        return
    with ExitStack() as stack:
        try:
            claims = Path(stack.enter_context(TemporaryDirectory(prefix="rulewright-")))
            orders = _Orders(library.path, library.memory.path, jobs, claims, sys.get_int_max_str_digits())
            workers = [_start(orders, stack) for _ in range(processes - 1)]
        except OSError:
            return
        take_jobs(compiler, jobs, claims, progress, is_worker=False)
        for worker in workers:
            worker.wait()


def _jobs_left(compiler: Compiler, wanted: Wanted) -> list[Job]:
    """The largest first, since others may extend it, and small ones fill the gaps at the end."""
    library = compiler.library

    def size(name: str) -> int:
        book = library.find(name)
        return sum(map(len, book.contents.values())) if book else 0

    try:
        large = [it for it in library.names if sum(map(size, compiler.linker.drawn_on(it))) >= WORTH_A_WORKER]
    except DiagnosticError:
        return []
    large.sort(key=size, reverse=True)
    kinds: list[Kind] = ["words", "code"] if wanted.code else ["words"]
    jobs = [Job(kind, name, wanted) for name in large for kind in kinds]
    return [job for job in jobs if not library.memory.has(job.key(compiler))]


def _start(orders: _Orders, stack: ExitStack) -> "subprocess.Popen[bytes]":
    worker = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import work; work()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        bufsize=0,
    )
    stack.enter_context(worker)
    stack.callback(worker.kill)
    assert worker.stdin is not None
    pickle.dump(orders, worker.stdin)
    return worker


def work() -> None:
    """A worker's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders: _Orders = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_input, daemon=True).start()
    sys.set_int_max_str_digits(orders.most_digits)
    collect_seldom()
    compiler = Compiler(Library(orders.rules, memory=Memory.at(orders.memory)))
    take_jobs(compiler, orders.jobs, orders.claims, lambda *progress: None, is_worker=True)
    os._exit(0)  # all is written, and taking the books apart would take seconds


def _end_with_input() -> None:
    with suppress(OSError):
        os.read(sys.stdin.fileno(), 1)
    os._exit(1)
