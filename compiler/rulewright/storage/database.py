"""Bytes by key, in one SQLite file of the cache that processes share. Any fault in it is a miss."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulewright.storage.cache import own_file

MOST_BYTES = 256 * 2**20
_SEAL_BYTES = hashlib.sha256().digest_size
_SECONDS_TO_WAIT = 2  # for another process that is writing
# Writing a row costs far less than a transaction does, so rows wait for one another.
_SECONDS_UNSAVED = 0.25
_SELECT = "SELECT rowid, CAST(sealed AS BLOB) FROM work WHERE key = ?"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Database:
    """Once it is full, the half that was used least recently goes. Raises `OSError` if it cannot be had."""

    def __init__(self, path: Path | None) -> None:
        """Without a `path` it is this process's own, and goes when it is closed."""
        self.path = path
        self._unweighed = MOST_BYTES  # bytes written since its size was last looked at
        self._unsaved: dict[bytes, bytes] = {}
        self._saved_at = time.monotonic()
        self._is_busy = self._is_reading = False
        self._next_to_go = 0  # the rows up to this one
        try:
            try:
                self._open()
            except sqlite3.Error as fault:
                if not _is_damage(fault):
                    raise
                self._start_again()
        except sqlite3.Error as fault:
            raise OSError(str(fault)) from None

    def get(self, key: bytes) -> bytes | None:
        if key in self._unsaved:
            return self._unsaved[key]
        found = self._row(key)
        if found is None or found[1] is None:
            return None
        row, seal, content = found[0], found[1][:_SEAL_BYTES], found[1][_SEAL_BYTES:]
        if seal != _seal(key, content):
            return None
        if row <= self._next_to_go:
            self.put(key, content)
        return bytes(content)

    def _row(self, key: bytes) -> sqlite3.Row | None:
        if self._is_busy and not self._is_reading:
            self._run("BEGIN")
            self._is_reading = True
        found = self._run(_SELECT, key)
        if found is None and self._is_busy:  # another process may have written it since
            self._stop_reading()
            return self._run(_SELECT, key)
        return found

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Reads share a transaction, which saves a third. A process that idled in one would swell the log."""
        self._is_busy = True
        try:
            yield
        finally:
            self._is_busy = False
            self._stop_reading()

    def _stop_reading(self) -> None:
        self._is_reading = False
        with suppress(sqlite3.Error):
            self._connection.rollback()

    def put(self, key: bytes, content: bytes) -> None:
        if len(content) > MOST_BYTES // 4:
            return
        self._unsaved[key] = content
        self._unweighed += len(content) + len(key) + _SEAL_BYTES
        if self._unweighed > MOST_BYTES // 32:
            self._unweighed = 0
            self._make_room()
            self.save()
        elif time.monotonic() - self._saved_at > _SECONDS_UNSAVED:
            self.save()

    def save(self) -> None:
        rows = [(key, _seal(key, content) + content) for key, content in self._unsaved.items()]
        self._unsaved, self._saved_at = {}, time.monotonic()
        self._stop_reading()
        try:
            with self._connection:
                if rows:
                    self._connection.execute("BEGIN IMMEDIATE")
                    self._connection.executemany("INSERT OR REPLACE INTO work VALUES (?, ?)", rows)
        except sqlite3.Error as fault:
            self._mend(fault)

    def close(self) -> None:
        self.save()
        self._disconnect()

    def _disconnect(self) -> None:
        with suppress(sqlite3.Error):
            self._connection.close()

    def _make_room(self) -> None:
        self._stop_reading()
        if self._weigh() > MOST_BYTES:
            self._run("DELETE FROM work WHERE rowid <= ?", self._next_to_go)
            self._weigh()

    def _weigh(self) -> int:
        """Its size. Rows are numbered as they are written, so one that is written again lasts longer."""
        size, middle = self._run(
            "SELECT (page_count - freelist_count) * page_size,"
            " ((SELECT min(rowid) FROM work) + (SELECT max(rowid) FROM work)) / 2"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ) or (0, 0)
        self._next_to_go = middle or 0 if size > MOST_BYTES * 3 // 4 else 0
        return int(size)

    def _run(self, statement: str, *values: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = None
        try:
            row = self._connection.execute(statement, values).fetchone()
        except sqlite3.Error as fault:
            self._mend(fault)
        return row

    def _mend(self, fault: sqlite3.Error) -> None:
        if _is_damage(fault):
            with suppress(sqlite3.Error, OSError):
                self._start_again()

    def _open(self) -> None:
        if self.path:
            own_file(self.path)
        self._connection = sqlite3.connect(
            self.path or "", _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
        )
        # Nothing need reach the disk safely: what a power cut spoils fails its seal.
        self._connection.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF;"
            "CREATE TABLE IF NOT EXISTS work (key BLOB UNIQUE, sealed BLOB);"
            "SELECT key, sealed FROM work LIMIT 0"
        )
        self._weigh()

    def _start_again(self) -> None:
        self._disconnect()
        for ending in ("", "-wal", "-shm") if self.path else ():
            Path(f"{self.path}{ending}").unlink(missing_ok=True)
        self._open()


def _is_damage(fault: sqlite3.Error) -> bool:
    return getattr(fault, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def _seal(key: bytes, content: bytes) -> bytes:
    seal = hashlib.sha256(key)
    seal.update(content)
    return seal.digest()
