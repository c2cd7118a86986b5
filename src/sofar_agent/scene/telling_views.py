"""The views that tell which way an object points: those that were taken, and the next one to take."""

import numpy as np

from sofar_agent.perception.orientation.pictures.cutouts import Cutout, cut_from_frame
from sofar_agent.perception.pictures import ranked_views
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array, unit

MAX_CUTOUTS = 6
SAME_SIDE_RAD, NEW_SIDE_RAD = np.radians([20, 70])
AZIMUTHS_RAD = np.radians(np.arange(-180, 180, 30))
ELEVATION_RAD = np.radians(40)
MAX_TRIED = 4


def cutouts_of(track: Track) -> list[Cutout]:
    """The object in its best frames, one from each side."""
    cutouts: list[Cutout] = []
    for frame in ranked_views(track.frames, track.cloud.points):
        ahead = frame.camera_to_world[:3, 2]
        is_new = all(ahead @ other.axes[:, 2] < np.cos(SAME_SIDE_RAD) for other in cutouts)
        if is_new and len(cutouts) < MAX_CUTOUTS and (cutout := cut_from_frame(frame, track.cloud.points)):
            cutouts.append(cutout)
    return cutouts


def telling_azimuths(track: Track, unsure: Direction) -> list[float]:
    """Sides to look from, best first: new ones, from which the two leading candidates look most unlike."""
    level, up = np.cos(ELEVATION_RAD), np.full(len(AZIMUTHS_RAD), np.sin(ELEVATION_RAD))
    eyes = np.column_stack([level * np.cos(AZIMUTHS_RAD), level * np.sin(AZIMUTHS_RAD), up])
    seen = unit(np.array([frame.camera_to_world[:3, 3] for frame in track.frames]) - track.body.shape.center)
    unseen_rad = np.arccos((eyes @ seen.T).max(axis=1).clip(-1, 1))
    worth = np.minimum(unseen_rad, NEW_SIDE_RAD) * (0.5 + _separation(eyes, unsure))
    ranked = [index for index in np.argsort(-worth) if unseen_rad[index] > SAME_SIDE_RAD]
    return AZIMUTHS_RAD[ranked[:MAX_TRIED]].tolist()


def _separation(eyes: Array, unsure: Direction) -> Array:
    """From 0 to 1: how far apart the two leading candidates lie in a picture from each eye."""
    rival = unsure.candidates[1] if len(unsure.candidates) > 1 else -unsure.vector
    return np.linalg.norm(np.cross(eyes, unsure.vector - rival), axis=1) / 2
