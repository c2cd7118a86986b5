"""Tool calls from a caller that plans for itself: a Python program, or an MCP client."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from sofar_agent.errors import StoppedError, TrackingError, WriteError
from sofar_agent.skills.outcomes import Outcome
from sofar_agent.skills.recovery import recover
from sofar_agent.tools.base import Toolbox

KEPT_GOALS, KEPT_MEASUREMENTS = 50, 200


class DirectCalls:
    """Does for each call what the graph does around a request."""

    def __init__(self, box: Toolbox) -> None:
        self.box = box
        self.was_cut_short = True
        """Whether a stop or a fault may have left the arm anywhere. At the start, one may have."""

    def call(self, name: str, arguments: Mapping[str, Any], *, may_go_home: bool = True) -> BaseModel:
        """Run one tool. Goals and measurements are kept for later calls, up to a limit."""
        cell, tool = self.box.cell, self.box.tool_named(name)
        parsed = tool.parse(arguments)
        cell.gate.refuse_if_stopped()
        cell.continue_request()
        try:
            # Only looking leaves a held object where it is.
            if self.was_cut_short and (tool.moves or tool.plans):
                recover(cell)
                self.was_cut_short = False
            # The scene's picture is renewed only with the arm out of the way.
            if name == "detect_objects" and may_go_home and cell.has_arm and cell.arm.attached is None:
                cell.observer.go_home()
            return self.box.run(tool, parsed)
        except (StoppedError, TrackingError, WriteError, KeyboardInterrupt):
            self.was_cut_short = True
            raise
        finally:
            cell.ledger.clear(keep=KEPT_GOALS)
            cell.measurements = dict(list(cell.measurements.items())[-KEPT_MEASUREMENTS:])

    def call_until_met(self, name: str, arguments: Mapping[str, Any]) -> BaseModel:
        """Like `call`, but a goal that is not met is tried again as often as it may be, and then given up."""
        executor = self.box.executor
        while True:
            executor.last_run = None
            result = self.call(name, arguments)
            record = executor.last_run
            if record is None or record.met or not isinstance(result, Outcome):
                return result
            if not record.may_retry:
                executor.cell.ledger.give_up_unmet()
                return result
            executor.cell.log.note(f"Not there yet: {record.shortfall}")
            name, arguments = record.retry
