import numpy as np
import pytest

from sofar_agent.perception.furniture.panels import find_furniture
from sofar_agent.perception.tabletop.foreground import Cloud, foreground
from sofar_agent.sim.objects.cabinets import jointed
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import render
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, look_at, make_pose, spin, transform
from sofar_agent.spatial.scene_graph import Workspace

POSE = make_pose(spin(UP, 0.7), (0.5, 0, 0))
LENS = Intrinsics.from_field_of_view(320, 320, np.radians(55))


def seen(model, part, opening):
    props = [(Prop(model.surfaces[0]), POSE)] + [
        (Prop(p.surfaces[0]), POSE @ Joint(p.axis, p.hinge).motion(opening * (p is part)))
        for p in model.parts
    ]
    eyes = [
        look_at(transform(POSE, np.array(eye)), (0.5, 0, 0.2)) for eye in ((0.6, -0.3, 0.5), (-0.3, 0.2, 0.8))
    ]
    frames = [Frame("", *render(props, LENS, eye), LENS, eye) for eye in eyes]
    space = Workspace((0, 1), (-0.6, 0.6))
    return find_furniture(
        Cloud.joined([foreground(f, space, lambda p: np.zeros(len(p), bool)) for f in frames]), 0
    )


@pytest.mark.parametrize(
    ("kind", "name", "opening"),
    [
        ("drawer_cabinet", "bottom drawer", 0.0),
        ("drawer_cabinet", "middle drawer", 0.17),
        ("cupboard", "right door", 0.0),
        ("microwave_oven", "door", 1.2),
        ("chest", "lid", 0.12),
        ("lidded_bin", "lid", 1.35),
    ],
)
def test_a_part_is_found_by_name_with_its_joint_and_opening(kind, name, opening):
    model = jointed(kind, 0)
    part = next(part for part in model.parts if part.name == name)
    which, _, noun = name.rpartition(" ")
    (panel,) = seen(model, part, opening).choose(noun, which or None)
    true = Joint(POSE[:3, :3] @ part.axis, None if part.hinge is None else transform(POSE, part.hinge))
    assert panel.opening == pytest.approx(opening, abs=0.01)
    assert panel.joint.axis @ true.axis > 0.999
    assert panel.joint.hinge is None if true.hinge is None else true.lever_m(panel.joint.hinge) < 0.025
    assert np.linalg.norm(panel.handle.tip - transform(true.motion(opening) @ POSE, part.handle)) < 0.015


def test_the_carcass_is_square_to_its_walls_though_more_is_seen_of_its_door():
    model = jointed("microwave_oven", 0)
    whole = seen(model, model.parts[0], 1.0)
    points = whole.cloud.points
    kept = whole.panels[0].carries(points) | (points[:, 2] > whole.cabinet_body.high[2] - 0.025)
    found = find_furniture(whole.cloud[kept], 0)
    assert np.abs(found.cabinet_body.axes @ POSE[:3, 0]).max() > 0.999
    assert [panel.opening for panel in found.panels] == [pytest.approx(1.0, abs=0.02)]
