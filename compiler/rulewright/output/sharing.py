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
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulewright.diagnostics import DiagnosticError
from rulewright.output.jobs import Job, Wanted, take_jobs
from rulewright.pipeline import Compiler
from rulewright.reading import Library
from rulewright.runtime.meters import cores
from rulewright.storage.garbage import collect_seldom
from rulewright.storage.memory import Memory

WORTH_A_WORKER = 100_000  # bytes of rules in a book, with those that it draws on
_MOST_PROCESSES = 4  # each holds the books that the others extend
_SECONDS_BETWEEN_LOOKS = 0.05


class _Orders(NamedTuple):
    rules: Path
    memory: Path | None
    jobs: Sequence[Job]
    claims: Path
    most_digits: int


class Crew:
    """The workers of one command. Writing the site takes one process, so they do the code meanwhile."""

    def __init__(self, compiler: Compiler, wanted: Wanted) -> None:
        self._compiler = compiler
        self._wanted = wanted
        self._stack = ExitStack()
        self._orders: _Orders | None = None
        self._workers: list[subprocess.Popen[bytes]] = []

    def do_words(self, progress: Callable[..., None]) -> None:
        """Fills the memory with the words of all the books, if several large ones are not there yet."""
        self._start()
        if self._orders:
            take_jobs(self._compiler, self._orders.jobs, self._orders.claims, progress, self._has_words)
            while not self._has_words() and any(worker.poll() is None for worker in self._workers):
                time.sleep(_SECONDS_BETWEEN_LOOKS)

    def finish(self, progress: Callable[..., None]) -> None:
        """Helps with the jobs that are left, and waits for the last."""
        if self._orders:
            take_jobs(self._compiler, self._orders.jobs, self._orders.claims, progress)
            for worker in self._workers:
                worker.wait()

    def stop(self) -> None:
        self._stack.close()

    def _start(self) -> None:
        library = self._compiler.library
        if library.memory.path is None or len(library.names) < 2 or cores() < 2:
            return
        jobs = _jobs_left(self._compiler, self._wanted)
        processes = min(cores(), len({job.book for job in jobs}), _MOST_PROCESSES)
        if processes < 2:
            return
        with suppress(OSError):
            claims = Path(self._stack.enter_context(TemporaryDirectory(prefix="rulewright-")))
            orders = _Orders(library.path, library.memory.path, jobs, claims, sys.get_int_max_str_digits())
            self._workers = [_start(orders, self._stack) for _ in range(processes - 1)]
            self._orders = orders

    def _has_words(self) -> bool:
        assert self._orders is not None
        memory, words = self._compiler.library.memory, (it for it in self._orders.jobs if it.kind == "words")
        return all(memory.has(job.key(self._compiler)) for job in words)


def _jobs_left(compiler: Compiler, wanted: Wanted) -> list[Job]:
    """Of each kind the largest first, since others may extend it, and small ones fill the gaps at the end."""
    library = compiler.library

    def size(name: str) -> int:
        book = library.find(name)
        return sum(map(len, book.contents.values())) if book else 0

    try:
        large = [it for it in library.names if sum(map(size, compiler.linker.drawn_on(it))) >= WORTH_A_WORKER]
    except DiagnosticError:
        return []
    large.sort(key=size, reverse=True)
    jobs = [Job(kind, name, wanted) for kind in wanted.kinds for name in large]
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
    take_jobs(compiler, orders.jobs, orders.claims, lambda *progress: None)
    os._exit(0)  # all is written, and taking the books apart would take seconds


def _end_with_input() -> None:
    with suppress(OSError):
        os.read(sys.stdin.fileno(), 1)
    os._exit(1)
