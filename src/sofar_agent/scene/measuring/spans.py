"""The picture by which a measured length, or a comparison of places, can be checked."""

import numpy as np
from PIL import Image

from sofar_agent.perception.sketches import Span, spans_drawn
from sofar_agent.scene.measuring.places import Finding, metres
from sofar_agent.scene.measuring.things import Survey

MAX_SPANS = 6


def draw_spans(survey: Survey, found: Finding) -> Image.Image | None:
    """The viewer's picture with a labelled line for each length or pair. None if there is neither."""
    pairs = [((one.name, other.name), spots) for (one, other), spots in survey.compared.items()]
    if found.lengths:
        names = pairs[0][0] if pairs else ("", "")
        spans = [Span(ends, metres(value), names) for ends, value in found.lengths]
    else:
        spans = [Span(np.array([spot.center for spot in spots]), names=names) for names, spots in pairs]
    if not spans:
        return None
    around = [np.zeros((0, 3)), *(spot.points for _, spots in pairs for spot in spots)]
    return spans_drawn(survey.scene.overview, spans[:MAX_SPANS], np.concatenate(around))
