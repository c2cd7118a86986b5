"""What a planner says to `articulate`, which works every kind of joint."""

from typing import Literal

from pydantic import Field, model_validator

from sofar_agent.perception.furniture.controls import ControlKind
from sofar_agent.perception.furniture.panels import Kind, Which
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase


class ArticulateArguments(Arguments):
    action: Literal["open", "close", "turn", "press", "turn_on", "turn_off"] = Field(
        description="turn: a knob, by turn_deg. press: a button. turn_on, turn_off: by its knob."
    )
    object: ObjectRef | None = Field(
        default=None, description="The cabinet, appliance or box. It may be left out if there is only one."
    )
    part: Literal[Kind, ControlKind] | None = None
    which: Which | None = Field(default=None, description="Among several. Left is that of someone facing it.")
    colour: Phrase | None = Field(default=None, description="Of a knob or button, among several.")
    turn_deg: float | None = Field(
        default=None, ge=-360, le=360, description="Anticlockwise for someone facing the knob."
    )

    @property
    def is_for_panel(self) -> bool:
        return self.action in ("open", "close")

    @model_validator(mode="after")
    def _fields_fit_the_action(self) -> "ArticulateArguments":
        parts = {"turn": ("knob",), "press": ("button",)}.get(self.action, ("knob", "button"))
        if self.part not in (None, *(("drawer", "door", "lid") if self.is_for_panel else parts)):
            raise ValueError(f"'{self.action}' is not done to a {self.part}")
        if (self.action == "turn") != bool(self.turn_deg):
            raise ValueError("'turn' needs turn_deg, and only it takes one")
        if self.colour and self.is_for_panel:
            raise ValueError("only a knob or a button is chosen by its colour")
        return self
