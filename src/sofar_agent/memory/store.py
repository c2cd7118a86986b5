"""A run folder's database: the motion journal, each step's records, and the state to resume from."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError, SofarError, WriteError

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


def damaged(path: Path, cause: str) -> InputError:
    """Make the error for a run folder's file that cannot be used."""
    return InputError(
        f"{path} is damaged ({cause}), so the job cannot be resumed. The reports and pictures beside it are "
        "untouched. See where things are now, and start what is left of the job in another folder."
    )


@contextmanager
def using_database(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that name the file, and tell a failed write from damage."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        lacks_table = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if isinstance(error, sqlite3.OperationalError) and not lacks_table:
            raise WriteError.of(path, str(error)) from error
        raise damaged(path, str(error)) from error


@contextmanager
def reading_database(path: Path) -> Iterator[None]:
    """Like `using_database`, but also takes a failure to decode what was read for damage."""
    try:
        with using_database(path):
            yield
    except SofarError:
        raise
    except Exception as error:  # Stray bytes raise nearly any type from inside a reader.
        raise damaged(path, f"a record cannot be read: {type(error).__name__}") from error


def open_database(path: Path) -> sqlite3.Connection:
    """Connect to a database, and check its pages now, so that damage does not come to light in a motion."""
    with using_database(path):
        db = sqlite3.connect(path, check_same_thread=False)
    try:
        with reading_database(path):
            if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise damaged(path, "its pages do not fit together")
    except BaseException:
        db.close()
        raise
    # SQLite's own decoding reports bad text with the same error as a failed write.
    db.text_factory = bytes.decode
    return db


class Store:
    """A write that fails raises WriteError and changes nothing. Damage raises InputError."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STORE_FILE
        self._db = open_database(self.path)
        try:
            with using_database(self.path):
                self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def reading(self) -> AbstractContextManager[None]:
        """Wrap the decoding of stored records, so that a failure names this file."""
        return reading_database(self.path)

    def write_journal(self, step: int, event: str, facts: Mapping[str, Any], changes: Changes) -> None:
        """The entry and the state that goes with it reach the disk together, before the robot moves on."""
        with using_database(self.path):
            self._db.execute("PRAGMA synchronous = FULL")
            with self._db:
                entry = (time.time(), step, event, json.dumps(facts))
                self._db.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?)", entry)
                self._change(changes)
            self._db.execute("PRAGMA synchronous = NORMAL")

    def journal(self) -> list[dict[str, Any]]:
        with self.reading():
            rows = self._db.execute("SELECT time, step, event, facts FROM journal ORDER BY number")
            return [
                {"time": at, "step": step, "event": event, **json.loads(f)} for at, step, event, f in rows
            ]

    def keep(self, changes: Changes) -> None:
        with using_database(self.path), self._db:
            self._change(changes)

    def state(self) -> dict[str, bytes]:
        with self.reading():
            return dict(self._db.execute("SELECT name, value FROM state"))

    def shrink(self) -> None:
        """The job is over, so the objects' clouds and crops are no longer worth their space."""
        with using_database(self.path):
            with self._db:
                self._db.execute("DELETE FROM state WHERE name NOT IN ('cell', 'world')")
            self._db.execute("VACUUM")

    def put(self, kind: str, step: int, number: int, record: str) -> None:
        with using_database(self.path), self._db:
            self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (kind, step, number, record))

    def records(self, kind: str, step: int) -> list[Any]:
        query = "SELECT record FROM records WHERE kind = ? AND step = ? ORDER BY number"
        with self.reading():
            return [json.loads(record) for (record,) in self._db.execute(query, (kind, step))]

    def _prepare(self) -> None:
        """Make the tables of a new file, or mark an older one as upgraded."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {version}, which this SoFar does not know.")
        self._db.execute("PRAGMA journal_mode = WAL")
        if version == 0:
            self._db.executescript(TABLES)
        elif version < FORMAT_VERSION:
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _change(self, changes: Changes) -> None:
        self._db.executemany("REPLACE INTO state VALUES (?, ?)", changes.items())
        self._db.execute("DELETE FROM state WHERE value IS NULL")
