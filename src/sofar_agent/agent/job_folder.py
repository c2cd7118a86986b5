"""A run folder while it is in use: what was asked, and all that lets another process carry on."""

import json
import sqlite3
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, Self

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from pydantic import BaseModel, TypeAdapter, ValidationError

from sofar_agent.agent import run_folder
from sofar_agent.agent.result import RunResult
from sofar_agent.agent.script import Script
from sofar_agent.errors import InputError
from sofar_agent.files import write_whole
from sofar_agent.memory.locks import lock_folder
from sofar_agent.memory.run_log import Event, Picture, RunLog
from sofar_agent.memory.store import STORE_FILE, Store

FORMAT_VERSION = 1
JOB_FILE, CHECKPOINTS, STEPS = "job.json", "checkpoints.sqlite", "steps"
OWN_FILES = [
    JOB_FILE,
    STEPS,
    *(name + end for name in (STORE_FILE, CHECKPOINTS) for end in ("", "-wal", "-shm")),
]
RESULT = TypeAdapter(RunResult)
EARLIER_DEFAULTS = {"sensors": "ideal", "sam_model": "facebook/sam-vit-base"}
"""A folder that does not name its sensors was written when these were the defaults."""


class Order(BaseModel):
    """`job.json`."""

    format_version: int = FORMAT_VERSION
    kind: Literal["run", "ask", "script", "chat", "mcp"]
    settings: dict[str, Any]
    text: str = ""
    dry_run: bool = False
    script: Script | None = None
    safeguards: dict[str, Any] | None = None
    """See `agent.safeguards`. A folder from the first release has none."""


def read_order(folder: Path) -> Order:
    try:
        content = json.loads((folder / JOB_FILE).read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} has format version {content['format_version']}. Upgrade SoFar.")
        order = Order.model_validate(content)
        earlier = {} if "sensors" in order.settings else EARLIER_DEFAULTS
        return order.model_copy(update={"settings": earlier | order.settings})
    except FileNotFoundError:
        raise InputError(
            f"{folder} holds no {JOB_FILE}. Give the run folder itself. If the run was ended before it wrote "
            "that file, nothing moved: start it again."
        ) from None
    except (OSError, ValueError, KeyError, TypeError, ValidationError, RecursionError) as error:
        raise InputError(f"{folder / JOB_FILE} is damaged, so the run cannot be reopened.") from error


class JobFolder:
    def __init__(self, path: Path, order: Order | None = None) -> None:
        """With an order it starts a job, and without one it reopens the folder's."""
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, so it cannot be the run folder. Choose another.")
        self.path, self.order = path, order or read_order(path)
        path.mkdir(parents=True, exist_ok=True)
        self._lock = lock_folder(path)
        try:
            if order is not None:
                run_folder.make_room(path, OWN_FILES)
                write_whole(path / JOB_FILE, json.dumps(order.model_dump(mode="json"), indent=1))
            self.store = Store(path)
        except BaseException:
            self._lock.release()
            raise
        # A checkpoint may name only LangChain's own message types, so that opening one runs no code.
        self.saver = SqliteSaver(
            sqlite3.connect(path / CHECKPOINTS, check_same_thread=False),
            serde=JsonPlusSerializer(allowed_msgpack_modules=None),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()
        self.saver.conn.close()
        self._lock.release()

    def step_path(self, step: int) -> Path:
        """Step 0 is the job as a whole."""
        return self.path / STEPS / f"{step:03}" if step else self.path

    def follow(self, step: int, log: RunLog) -> None:
        """Give the log what the step has recorded so far, and write down all that it adds."""
        folder, store = self.step_path(step), self.store
        (folder / run_folder.PICTURES).mkdir(parents=True, exist_ok=True)
        log.take_up(
            [Event(**event) for event in store.records("event", step)],
            [
                Picture(caption, (folder / run_folder.picture_name(number)).read_bytes())
                for number, caption in enumerate(store.records("picture", step))
            ],
        )

        def keep_picture(number: int, picture: Picture) -> None:
            (folder / run_folder.picture_name(number)).write_bytes(picture.jpeg)
            store.put("picture", step, number, json.dumps(picture.caption))

        log.on_picture.append(keep_picture)
        log.on_event.append(
            lambda n, event: store.put("event", step, n, log.redact(json.dumps(asdict(event))))
        )

    def note(self, kind: str, step: int, value: object) -> None:
        self.store.put(kind, step, 0, json.dumps(value))

    def noted(self, kind: str, step: int) -> Any:
        return next(iter(self.store.records(kind, step)), None)

    def result(self, step: int) -> RunResult | None:
        record = self.noted("result", step)
        return None if record is None else RESULT.validate_python(record)

    def finish(self, step: int, text: str, result: RunResult, log: RunLog) -> None:
        run_folder.save(self.step_path(step), text, result, log)
        self.note("result", step, result.to_dict())
        if not result.resumable:
            self.saver.delete_thread(str(step))
            if step == 0:
                self.store.shrink()
