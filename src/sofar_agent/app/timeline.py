"""A stored run's events and pictures, in the order in which they happened."""

from dataclasses import dataclass
from typing import Any, Literal

Record = dict[str, Any]


@dataclass(frozen=True)
class Moment:
    """The start or the end of an event, or a picture. An event that held no other is one `whole` moment."""

    kind: Literal["whole", "start", "end", "picture"]
    depth: int
    item: Record
    """The event or the picture."""


def timeline(events: list[Record], pictures: list[Record]) -> list[Moment]:
    """Events are stored as they start, so a tool's pictures and result belong after the steps inside it."""
    moments: list[Moment] = []
    under_way: list[Record] = []
    shown = 0

    def show_pictures(count: int, depth: int) -> None:
        nonlocal shown
        moments.extend(Moment("picture", depth, picture) for picture in pictures[shown:count])
        shown = max(shown, count)

    def end_events(depth: int) -> None:
        while under_way and under_way[-1]["depth"] >= depth:
            event = under_way.pop()
            is_whole = moments[-1].item is event
            if is_whole:
                moments[-1] = Moment("whole", event["depth"], event)
            show_pictures(max(event["pictures"], default=-1) + 1, event["depth"] + 1)
            if not is_whole:
                moments.append(Moment("end", event["depth"], event))

    for event in events:
        end_events(event["depth"])
        show_pictures(event.get("earlier_pictures") or 0, event["depth"])
        moments.append(Moment("start", event["depth"], event))
        under_way.append(event)
    end_events(0)
    show_pictures(len(pictures), 0)
    return moments
