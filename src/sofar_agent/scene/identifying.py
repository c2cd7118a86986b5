"""What to call objects that nobody has named, for "What do you see?"."""

from collections.abc import Sequence

from sofar_agent.perception import pictures
from sofar_agent.perception.naming.detection import Detector, Identifier
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.scene import Scene

LIKELY, POSSIBLE = 0.5, 0.2


def likely_names(scene: Scene, detector: Detector | None, keys: Sequence[int]) -> dict[int, str]:
    """The name that each object has had, or else the detector's guess, or else its colour and build.

    A guess is only for telling the user. It is not kept, so it never decides what a later name means.
    """
    tracks = [scene.last_known(key) for key in keys]
    return {track.id: track.name or _guess(scene, detector, track) for track in tracks}


def identify(scene: Scene, detector: Detector | None, track: Track) -> tuple[str, float]:
    """The detector's best name for an object, and its chance. That is 0 if the detector cannot guess."""
    if not isinstance(detector, Identifier) or track.id == scene.held or not (track.crops or track.frames):
        return track.appearance, 0.0
    points = track.cloud.points
    crops = track.crops or [
        pictures.crop_of(pictures.ranked_views(track.frames, points)[0], points, scene.all_points())
    ]
    return detector.identify(crops)


def _guess(scene: Scene, detector: Detector | None, track: Track) -> str:
    name, chance = identify(scene, detector, track)
    if chance >= LIKELY:
        return name
    article = "an" if name[0] in "aeiou" else "a"
    return f"{track.appearance} that may be {article} {name}" if chance >= POSSIBLE else track.appearance
