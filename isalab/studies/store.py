"""Outcomes on disk, by the hash of their jobs. Each is kept as it arrives, so sweeps resume."""

import json
import sqlite3

from isalab.paths import cache_folder
from isalab.studies.points import Outcome


class Store:
    def __init__(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache_folder() / "sweeps.sqlite", timeout=60)
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, value TEXT)")

    def get(self, key: str) -> Outcome | None:
        row = self._db.execute("SELECT value FROM outcomes WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        counts, *rest = json.loads(row[0])
        return Outcome(tuple(counts), *rest)

    def put(self, key: str, outcome: Outcome) -> None:
        value = json.dumps([outcome.counts, outcome.output, outcome.error, outcome.extras])
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", (key, value))

    def close(self) -> None:
        self._db.close()
