"""A run folder's database: the motion journal, each step's records, and the state to resume from."""

import json
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError

FORMAT_VERSION = 2
"""Version 1 has the same tables, and keeps goals in another form."""
STORE_FILE = "journal.sqlite"
TABLES = f"""
    BEGIN;
    CREATE TABLE journal (number INTEGER PRIMARY KEY, time REAL, step INTEGER, event TEXT, facts TEXT);
    CREATE TABLE records (kind TEXT, step INTEGER, number INTEGER, record TEXT,
        PRIMARY KEY (kind, step, number));
    CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""

Changes = Mapping[str, bytes | None]
"""Pieces of the state by name. None deletes one."""


class Store:
    def __init__(self, folder: Path) -> None:
        path = folder / STORE_FILE
        self._db = sqlite3.connect(path, check_same_thread=False)
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}, which this SoFar does not know.")
            self._db.execute("PRAGMA journal_mode = WAL")
            if version == 0:
                self._db.executescript(TABLES)
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path} is damaged ({error}). Start the job again in another folder."
            ) from error
        self._db.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._db.close()

    def write_journal(self, step: int, event: str, facts: Mapping[str, Any], changes: Changes) -> None:
        """The entry and the state that goes with it reach the disk together, before the robot moves on."""
        self._db.execute("PRAGMA synchronous = FULL")
        with self._db:
            entry = (time.time(), step, event, json.dumps(facts))
            self._db.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?)", entry)
            self._change(changes)
        self._db.execute("PRAGMA synchronous = NORMAL")

    def journal(self) -> list[dict[str, Any]]:
        rows = self._db.execute("SELECT time, step, event, facts FROM journal ORDER BY number")
        return [{"time": at, "step": step, "event": event, **json.loads(f)} for at, step, event, f in rows]

    def keep(self, changes: Changes) -> None:
        with self._db:
            self._change(changes)

    def state(self) -> dict[str, bytes]:
        return dict(self._db.execute("SELECT name, value FROM state"))

    def shrink(self) -> None:
        """The job is over, so the objects' clouds and crops are no longer worth their space."""
        with self._db:
            self._db.execute("DELETE FROM state WHERE name NOT IN ('cell', 'world')")
        self._db.execute("VACUUM")

    def put(self, kind: str, step: int, number: int, record: str) -> None:
        with self._db:
            self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (kind, step, number, record))

    def records(self, kind: str, step: int) -> list[Any]:
        query = "SELECT record FROM records WHERE kind = ? AND step = ? ORDER BY number"
        return [json.loads(record) for (record,) in self._db.execute(query, (kind, step))]

    def _change(self, changes: Changes) -> None:
        self._db.executemany("REPLACE INTO state VALUES (?, ?)", changes.items())
        self._db.execute("DELETE FROM state WHERE value IS NULL")
