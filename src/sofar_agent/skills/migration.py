"""Reading the saved goals of earlier formats. Each function takes and gives plain JSON values."""

from typing import Any

Json = dict[str, Any]
UNSEEN_IN_FORMAT_1_M = 1.0
"""What format 1 stored for an object that was bumped out of sight."""


def upgraded(saved: Json) -> Json:
    """A workcell's saved state in the present format."""
    if saved.get("format_version", 1) > 1:
        return saved
    records = [_record_from_1(common, place) for common, place in saved["jobs"]]
    count = saved["standing"]
    return saved | {"standing": records[:count], "records": records[count:], "attached": saved["load"]}


def _record_from_1(common: Json, place: Json | None) -> Json:
    """Format 1 kept a pick and place in full, and of other goals only the call that tries them again."""
    tool, arguments = common["retry"]
    goal = {name: common[name] for name in ("subject", "text", "caveat")}
    if place is not None:
        use = place["goal"]["use"]
        return common | {"skill": use["kind"] if use else "place", "goal": goal | _place_from_1(place)}
    if tool == "articulate":
        label = common["text"].split(" ", 2)[2]
        goal |= {"opening": arguments["action"] == "open", "label": label, "part_name": label}
        goal |= {"kind": label.split()[-1], "which": label.split()[0] if " " in label else None}
    else:
        goal |= {
            "name": arguments["object"]["name"],
            **{n: arguments[n] for n in ("side", "distance_m", "seen_at")},
        }
    return common | {"skill": tool, "goal": goal}


def _place_from_1(place: Json) -> Json:
    usage = place["usage"] or {}
    bumped = {label: None if m == UNSEEN_IN_FORMAT_1_M else m for label, m in place["bumped"].items()}
    return {
        "wanted": place["goal"],
        "start": place["start"],
        "stood_upright": place["stood_upright"],
        **{name: usage[name] for name in ("loose_m2", "known") if usage},
        "notes": {"part": place["part"], "bumped": bumped, "used": usage.get("checks", [])},
    }
