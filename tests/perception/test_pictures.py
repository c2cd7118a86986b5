from dataclasses import replace

import numpy as np
from support import block

from sofar_agent.perception.pictures import pixel_box, ranked_views
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import look_at

POINTS = block((0, 0)).points


def view(distance_m):
    lens, pose = (
        Intrinsics.from_field_of_view(200, 200, 0.8),
        look_at(np.array([distance_m, 0, 0.05]), np.array([0, 0, 0.05])),
    )
    return Frame("", np.zeros((200, 200, 3), np.uint8), np.full((200, 200), distance_m - 0.025), lens, pose)


def test_a_clear_view_beats_a_closer_one_with_a_finger_across_it():
    near, far = view(0.3), view(0.5)
    assert ranked_views([far, near], POINTS)[0] is near
    depth, (_, top, _, bottom) = near.depth.copy(), pixel_box(near, POINTS).astype(int)
    depth[(top + bottom) // 2 - 12 : (top + bottom) // 2 + 12] = 0.1
    assert ranked_views([replace(near, depth=depth), far], POINTS)[0] is far
