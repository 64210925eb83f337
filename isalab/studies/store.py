"""Outcomes on disk, by the hash of their jobs. Each is kept as it arrives, so sweeps resume.

SQLite keeps the file whole when writers meet or are killed. A sweep never fails for its cache's
sake: a damaged file is begun again, and one that cannot be written is done without.
"""

import json
import sqlite3
import zlib
from contextlib import suppress
from typing import Any

from filelock import FileLock

from isalab.paths import cache_folder
from isalab.storage.shelf import report_unkept
from isalab.studies.points import Outcome

FILE = "outcomes-1.sqlite"  # the number is the format's
CAPACITY = 2_000_000  # outcomes, twice the largest sweep; beyond it the oldest go
PATIENCE_SECONDS = 60
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB


class Store:
    def __init__(self) -> None:
        self._path = cache_folder() / FILE
        self._db: sqlite3.Connection | None = None
        self._is_usable = True

    def get(self, key: str) -> Outcome | None:
        row = self._ask("SELECT value, checksum FROM outcomes WHERE key = ?", key)
        if not row or not isinstance(row[0], bytes) or row[1] != _checksum(key, row[0]):
            return None
        counts, *rest = json.loads(row[0])
        return Outcome(tuple(counts), *rest)

    def put(self, key: str, outcome: Outcome) -> None:
        value = json.dumps([outcome.counts, outcome.output, outcome.error, outcome.extras]).encode()
        row = key, value, _checksum(key, value)
        self._ask("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)", *row)

    def close(self) -> None:
        if self._db and self._db.total_changes:
            newest = "(SELECT max(rowid) FROM outcomes)"
            self._ask(f"DELETE FROM outcomes WHERE rowid <= {newest} - ?", CAPACITY)
        self._disconnect()

    def _ask(self, statement: str, *values: object, may_retry: bool = True) -> Any:
        """The first row of the answer, if there is one."""
        if not self._is_usable:
            return None
        try:
            return (self._db or self._connect()).execute(statement, values).fetchone()
        except (sqlite3.Error, OSError) as error:
            self._disconnect()
            if may_retry and getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                for suffix in "-wal", "-shm", "":
                    with suppress(OSError):
                        self._path.with_name(FILE + suffix).unlink()
                return self._ask(statement, *values, may_retry=False)
            self._is_usable = False
            report_unkept(self._path.parent, str(getattr(error, "strerror", error)))
            return None

    def _connect(self) -> sqlite3.Connection:
        (locks := self._path.parent / "locks").mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its turn when two processes change a new file's journal mode.
        with FileLock(locks / "outcomes", PATIENCE_SECONDS):
            self._db = db = sqlite3.connect(self._path, PATIENCE_SECONDS, isolation_level=None)
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("CREATE TABLE IF NOT EXISTS outcomes (key TEXT UNIQUE, value, checksum)")
        return db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(key.encode() + value)
