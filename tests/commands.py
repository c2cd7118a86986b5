"""The `sofar` command as an outside script sees it, for tests that may use nothing internal."""

import io
import json
import shlex
from contextlib import redirect_stdout
from importlib.metadata import entry_points


def sofar(line, *, exits=0):
    """Run a command line in this process with `--json`, and return the object that it prints."""
    (command,) = entry_points(group="console_scripts", name="sofar")
    with redirect_stdout(io.StringIO()) as printed:
        status = command.load()([*shlex.split(line), "--json"])
    fields = json.loads(printed.getvalue())
    assert status == exits, fields.get("message", fields)
    return fields
