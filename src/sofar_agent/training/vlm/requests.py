"""Drawing one request about a scene, with the replies that a planner should give."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sofar_agent.evals.draws import any_of
from sofar_agent.planners.tuned.dialogue import CANNOT, Sought, comparisons, findings, opening, search
from sofar_agent.spatial.words import SIDES
from sofar_agent.training.vlm.scenes import Scene, draw_item
from sofar_agent.training.vlm.wordings import Speaker, wordings

T = TypeVar("T")

FORMS = {
    "position": 28,
    "stance": 10,
    "aim": 16,
    "position_stance": 14,
    "position_aim": 18,
    "shift": 4,
    "turn": 4,
    "beyond": 6,
}
RELATIONS = {**dict.fromkeys(SIDES, 4), "on": 3, "in": 16, "near": 2, "between": 3, "centre": 1}
"""`in` weighs more because few scenes have a container."""
HEADINGS = {"left": 4, "right": 4, "front": 4, "back": 4, "up": 1, "down": 1, "towards": 3, "away": 1}
STANCES = ("up", "down", "horizontal")
PARTS = {
    *("handle", "tip", "blade", "head", "cap", "spout", "tines", "nose", "front", "back", "opening", "lid"),
    *("screen", "tail", "toe", "heel", "bristles", "lens", "stem", "nozzle", "mouth", "neck", "jaws", "face"),
    *("prongs", "edge", "base", "point", "spine", "label", "door", "teeth", "beak", "cab", "bow"),
}
"""Labels that read as "its ...". Others name a use, such as "pour out"."""
CONTAINERS = ("bowl", "cup", "mug", "pot", "pan", "bucket", "basket", "pitcher", "vase", "jar", "tray")
ABSENT_SHARE, UNCHOSEN_SHARE, NEEDLESS_CHOICE_SHARE = 0.04, 0.12, 0.02
COLOURED_SHARE, SPACED_SHARE = 0.25, 0.1
ANGLES_DEG = (15, 20, 30, 45, 60, 90, 120, 135, 180)
CENTIMETRES = range(2, 21)
STATEMENT = re.compile(r"\{(object|place)\}|I\b|The |.*\?")
"""A wording that is no order, and so takes no "please"."""
CAPITAL_SHARE = 0.85


@dataclass(frozen=True)
class Dialogue:
    kind: str
    """What it tests: position, orientation, both, twins or refusal."""
    turns: tuple[str, ...]
    """The human's and the model's, in turn."""


@dataclass(frozen=True)
class _Mention:
    words: str
    sought: Sought
    ids: list[int]
    meant: int | None
    """None if it is absent, or if the words do not say which."""


def draw_dialogue(scene: Scene, speaker: Speaker) -> Dialogue:
    while (dialogue := _Draft(scene, speaker).dialogue()) is None:
        pass
    return dialogue


class _Draft:
    def __init__(self, scene: Scene, speaker: Speaker) -> None:
        self._scene, self._speaker, self._rng = scene, speaker, speaker.rng
        self._free = list(scene.things)
        self._mentions: list[_Mention] = []
        self._blanks: dict[str, str] = {}
        self._clauses: list[str] = []

    def dialogue(self) -> Dialogue | None:
        """None if the scene does not suit the form that was drawn."""
        form, key = self._weighted(FORMS), self._any(self._free)
        phrases = self._scene.things[key].phrases
        parts = sorted(PARTS.intersection(phrases))
        if ("aim" in form and not parts) or ("stance" in form and "top" not in phrases):
            return None
        self._clauses.append(f"move {self._mention('object', key)}")
        self._blanks["owner"] = "{object}'s"
        if form.startswith("position") or form == "beyond":
            self._position(may_fill=form != "beyond")
        if form.endswith("stance"):
            stance = self._any(STANCES)
            self._blanks |= {"pose": f"{{pose_{stance}}}", "pose_verb": f"{{pose_verb_{stance}}}"}
            self._clauses.append(f"point top {stance}")
        elif form.endswith("aim"):
            self._aim(self._any(parts))
        elif form == "shift":
            way, cm = self._any(("left", "right", "front", "back")), self._any(CENTIMETRES)
            self._blanks |= {"way": f"{{way_{way}}}", "cm": str(cm)}
            self._clauses.append(f"shift {way} {cm} cm")
        elif form == "turn":
            sense, degrees = self._any(("clockwise", "anticlockwise")), self._any(ANGLES_DEG)
            self._blanks |= {"sense": f"{{sense_{sense}}}", "degrees": str(degrees)}
            self._clauses.append(f"turn {degrees} {sense}")
        elif form == "beyond":
            self._blanks["other"] = f"the {draw_item(self._rng, []).name}"
        return self._finished(form)

    def _position(self, *, may_fill: bool) -> None:
        containers = [key for key in self._free if self._scene.things[key].name in CONTAINERS]
        unfit = {"in"} if not (containers and may_fill) else set()
        relation = self._weighted({name: n for name, n in RELATIONS.items() if name not in unfit})
        blanks = {"between": "ab", "centre": ""}.get(relation, "a")
        ids = [self._mention(b, self._any(containers if relation == "in" else self._free)) for b in blanks]
        clause, self._blanks["place"] = " ".join(["place", relation, *ids]), f"{{place_{relation}}}"
        if relation in SIDES and self._rng.random() < SPACED_SHARE:
            cm = self._any(CENTIMETRES)
            self._blanks |= {"side": self._blanks["place"], "place": "{spaced}", "cm": str(cm)}
            clause += f" gap {cm} cm"
        self._clauses.append(clause)

    def _aim(self, part: str) -> None:
        heading = self._weighted({h: n for h, n in HEADINGS.items() if self._free or h in ("left", "right")})
        self._blanks |= {"part": part, "heading": f"{{heading_{heading}}}"}
        other = [self._mention("c", self._any(self._free))] if heading in ("towards", "away") else []
        self._clauses.append(" ".join(["point", part, heading, *other]))

    def _mention(self, blank: str, key: int) -> str:
        """Words for an object, or now and then for one that is absent. Returns its id as a goal gives it."""
        scene, rng = self._scene, self._rng
        name, colour = scene.things[key].name, scene.things[key].colour
        ids = scene.named(name)
        self._free = [other for other in self._free if other not in ids]
        ways = comparisons(scene.graph, ids)[key]
        if len(ids) == 1 and rng.random() < NEEDLESS_CHOICE_SHARE:
            ways = ["left", "right", "big", "small"]
        if rng.random() < ABSENT_SHARE:
            names = [thing.name for thing in scene.things.values()]
            names += [mention.sought.name for mention in self._mentions]
            name = draw_item(rng, names).name
            mention = _Mention(f"the {name}", Sought(name), [], None)
        elif ways and rng.random() > UNCHOSEN_SHARE:
            words = self._speaker.say(f"twin_{self._any(ways)}", name=name)
            mention = _Mention(words, Sought(name, every=True), ids, key)
        else:
            if colour and len(ids) == 1 and rng.random() < COLOURED_SHARE:
                name = f"{colour} {name}"
            mention = _Mention(f"the {name}", Sought(name), ids, key if len(ids) == 1 else None)
        self._mentions.append(mention)
        self._blanks[blank] = mention.words
        return str(key)

    def _finished(self, form: str) -> Dialogue:
        graph, mentions = self._scene.graph, self._mentions
        first = opening(graph, self._sentence(form))
        if form == "beyond":
            return Dialogue("refusal", (first, CANNOT))
        refusals = [f"missing {m.sought.name}" for m in mentions if not m.ids]
        refusals += [f"which {m.sought.name}" for m in mentions if m.meant is None]
        if refusals:
            kind = "refusal"
        elif any(len(m.ids) > 1 for m in mentions):
            kind = "twins"
        elif form in ("position", "shift"):
            kind = "position"
        else:
            kind = "both" if "_" in form else "orientation"
        found = findings(graph, {m.sought.name: m.ids for m in mentions})
        goal = refusals[0] if refusals else "; ".join(self._clauses)
        return Dialogue(kind, (first, search([m.sought for m in mentions]), found, goal))

    def _sentence(self, form: str) -> str:
        speaker = self._speaker
        frame = self._any(wordings(speaker.held_out)[form])
        text = speaker.fill(frame, **self._blanks)
        if not STATEMENT.match(frame):
            text = speaker.say("manner", request=text[0].lower() + text[1:])
        elif not text.endswith("?"):
            text += self._any((".", ".", ""))
        return text[0].upper() + text[1:] if self._rng.random() < CAPITAL_SHARE else text.lower()

    def _any(self, options: Sequence[T]) -> T:
        return any_of(options, self._rng)

    def _weighted(self, weights: Mapping[str, int]) -> str:
        return self._any([name for name, weight in weights.items() for _ in range(weight)])
