"""The picture by which a measured direction can be checked."""

from collections.abc import Sequence

from PIL import Image

from sofar_agent.perception.arrows import arrows
from sofar_agent.perception.sheets import stacked
from sofar_agent.scene.measuring.things import Sighting
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.poses import Array

MAX_OBJECTS = 4
MAX_ARROWS_A_PART = 2


def draw_sightings(scene: Scene, sightings: Sequence[Sighting]) -> Image.Image:
    """Close views of each object, one under another, with a labelled arrow for each direction."""
    vectors: dict[int, dict[str, Array]] = {}
    for sighting in sightings:
        label = f"{sighting.part}{'' if sighting.sure else '?'} ({sighting.key})"
        first, *others = sighting.aim.options[:MAX_ARROWS_A_PART]
        vectors.setdefault(sighting.key, {}).update({label: first, **{f"or {label}": way for way in others}})
    shown = list(vectors)[:MAX_OBJECTS]
    return stacked([arrows(scene.fresh_views(key), scene.track(key).body, vectors[key]) for key in shown])
