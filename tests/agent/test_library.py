"""SoFar as a library: arrays in, plans out, and robots of any make-up."""

from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from photo_support import DESK, EYE, FLOOR, LENS, TABLE, ColourSam, block, save, shoot
from rooms import go2, piece, walking_agent
from support import LYING, SHARED, can_and_box, centers, oracle_agent, true_state

import sofar_agent as sofar
from sofar_agent.agent import assembly
from sofar_agent.perception.photo.distortion import Distortion
from sofar_agent.sim.generators import generate
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import UP, angle_between
from sofar_agent.spatial.stances import pose_of

STAND_INS = {"detector": "photo_support:ColourDetector", "orientation": "photo_support:Upwards"}
CAMERA = asdict(LENS) | {"camera_to_world": EYE}


@pytest.fixture(autouse=True)
def sam_by_colour(monkeypatch, request):
    if "real" not in request.node.name:
        monkeypatch.setattr(assembly, "sam_loader", lambda _: ColourSam)


def test_arrays_give_what_files_give_and_masks_and_points_besides(tmp_path):
    color, depth = shoot(DESK)
    seen = sofar.perceive(color, depth, CAMERA, find=["box", "sponge"], orient="top", **STAND_INS)
    from_files = sofar.perceive(
        *map(str, save(tmp_path)), find=["box", "sponge"], orient=["top"], **STAND_INS
    )
    (box,) = seen.objects
    assert box.center == pytest.approx(from_files.objects[0].center, abs=0.002)
    assert (seen.missing, box.directions["top"].vector) == (["sponge"], pytest.approx(UP))
    assert box.mask.shape == depth.shape and np.all(color[box.mask] == (30, 30, 220))
    assert np.abs(box.points - (0.12, 0.1, 0.725)).max(axis=0) == pytest.approx(
        (0.06, 0.05, 0.025), abs=0.004
    )


def test_a_distorted_picture_gives_true_lengths_and_a_mask_in_its_own_pixels():
    coefficients = np.array([[-0.3, 0.1, 0.002, -0.001, 0]])
    color, depth = shoot(DESK, distortion=Distortion("plumb_bob", tuple(coefficients[0])))
    camera = CAMERA | {"distCoeffs": coefficients}
    (box,) = sofar.perceive(color, depth, camera, find="box", **STAND_INS).objects
    rows, columns = np.nonzero(np.all(color == (30, 30, 220), axis=-1))
    assert box.box_xyxy == pytest.approx(
        [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=2
    )
    assert np.all(color[box.mask] == (30, 30, 220), axis=-1).mean() > 0.98
    assert box.center == pytest.approx((0.12, 0.1, 0.725), abs=0.004)


def test_a_large_pictures_mask_is_at_its_own_size():
    color = shoot(DESK)[0].repeat(5, axis=0).repeat(5, axis=1)
    (box,) = sofar.perceive(color, find="box", **STAND_INS).objects
    assert box.mask.shape == (1200, 1600) and box.points is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"color": np.zeros((240, 320, 3))}, "uint8"),
        ({"color": np.zeros((3, 240, 320), np.uint8)}, "shape"),
        ({"depth": np.ones((10, 10))}, "sizes differ"),
        ({"depth": np.full((240, 320), 900.0)}, "units"),
        ({"camera": {"fx": 300}}, "fy"),
        ({"camera": [1, 2]}, "camera"),
        ({"find": [""]}, "phrase"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(change, words):
    color, depth = shoot(DESK)
    with pytest.raises(sofar.InputError, match=words):
        sofar.perceive(**{"color": color, "depth": depth, "camera": CAMERA} | change, **STAND_INS)


def test_orient_takes_points_and_leaves_out_holes():
    bottle = generate("bottle", 0, typical=True)
    points = (
        trimesh.sample.sample_surface(trimesh.util.concatenate(bottle.surfaces), 4000, seed=0)[0] @ LYING.T
    )
    points[::50] = np.nan
    top = sofar.orient(points, ["top"], name="bottle")["top"]
    assert top.sure and angle_between(top.vector, LYING @ UP) < 0.1
    with pytest.raises(sofar.InputError, match=r"\(N, 3\)"):
        sofar.orient(points.T, ["top"])


def test_on_a_picture_a_grasp_keeps_to_the_part_that_is_named(tmp_path):
    tool = [block("sponge", 0, -0.04, (0.03, 0.12, 0.03)), block("handle", 0, 0.05, (0.03, 0.06, 0.03))]
    image, depth, camera = save(tmp_path, [FLOOR, TABLE, *tool])
    shift = {"relation": "offset", "direction": "front", "distance_m": 0.1}
    with sofar.Agent(image=image, depth=depth, camera=camera, **STAND_INS) as agent:
        agent.call("compute_transform", object={"name": "object 1"}, position=[shift])
        anywhere, by_handle = (
            [
                grasp["pick"]["position"][1]
                for grasp in agent.call("grasp", goal="latest", **part).plan["grasps"]
            ]
            for part in ({}, {"part": "handle"})
        )
    assert min(anywhere) < -0.015 < min(by_handle)


@pytest.mark.skipif(not (SHARED / "data/frames").is_dir(), reason="the real frames are absent")
@pytest.mark.parametrize("frame", ["deepim-02", "osd-03"])
def test_the_first_sentence_of_the_readme_gets_a_plan_on_real_frames(frame):
    folder = SHARED / "data/frames" / frame
    with sofar.Agent(
        image=folder / "color.png", depth=folder / "depth.png", camera=folder / "camera.json"
    ) as agent:
        result = agent.run("Stand the bottle upright to the left of the mug")
    assert result.status == "planned", result.message


def test_a_plan_moves_nothing_and_does_the_job_on_the_users_own_controller():
    with oracle_agent(can_and_box(), speed_share=0.5) as agent:
        robot, before = agent.robot, centers(agent)
        plan = agent.plan("Put the can to the left of the box, then pick up the box")
        assert centers(agent) == pytest.approx(before, abs=1e-3)
        assert plan.remaining and "can" in plan.text
        for step in plan.steps:
            assert (step.trajectory is None) != (step.command is None)
            if step.command is not None:
                robot.effector.command(step.command)
                continue
            assert step.trajectory.joints[0] == pytest.approx(robot.arm.joints(), abs=0.03)
            speeds = np.abs(np.diff(step.trajectory.joints, axis=0)) / np.diff(step.trajectory.times)[:, None]
            assert np.all(speeds <= 0.501 * robot.arm.model.max_speed)
            robot.arm.follow(step.trajectory, lambda: True)
        state = true_state(agent)
        assert robot.arm.joints() == pytest.approx(robot.arm.model.home, abs=0.02)
        with pytest.raises(sofar.TaskError, match="no hammer"):
            agent.plan("Pick up the hammer")
    assert state["can"].shape.center[1] < state["box"].shape.vertices[:, 1].min()


def test_calls_share_their_goals_and_raise_what_a_model_would_read():
    with oracle_agent(can_and_box()) as agent:
        assert [seen.phrase for seen in agent.call("detect_objects", phrases=["can"]).objects] == ["can"]
        goal = agent.call("compute_transform", object={"name": "can"}, hold=True).goal
        assert agent.call("execute_motion", goal=goal).success
        assert agent.call("verify_success", goal=goal).success
        with pytest.raises(sofar.TaskError, match="Did you mean 'segment'"):
            agent.call("segmen")


def test_a_robot_with_only_a_camera_answers_and_plans():
    whole = simulated_panda(can_and_box(), cameras=["front"])
    robot = replace(
        whole, arm=None, effector=None, workspace=replace(whole.workspace, x_m=(0.3, 0.8), height_m=0.25)
    )
    with oracle_agent([], robot=robot) as agent:
        assert agent.ask("How far is the can from the box?").value == pytest.approx(0.224, abs=0.02)
        result = agent.run("Put the can to the left of the box")
    assert result.status == "planned" and result.plan["target_pose"]["position"][1] < -0.08


def test_an_arm_on_a_base_works_in_the_bases_frame_wherever_that_stands():
    table, base_to_world = simulated_panda(can_and_box()), pose_of((2.0, -1.0, 1.0))

    def carried(camera):
        def capture(width=None):
            frame = camera.capture(width)
            return replace(frame, camera_to_world=base_to_world @ frame.camera_to_world)

        return SimpleNamespace(camera_to_tcp=camera.camera_to_tcp, capture=capture)

    base = SimpleNamespace(base_to_world=lambda: base_to_world, drive=lambda *velocity: None)
    robot = replace(table, base=base, cameras={name: carried(one) for name, one in table.cameras.items()})
    with oracle_agent([], robot=robot) as agent:
        assert {"navigate_to", "execute_motion"} <= set(agent._engine.box.tools)
        result = agent.run("Put the can to the left of the box")
    assert result.status == "success", result.message


def test_a_base_that_carries_an_arm_walks():
    walker, table = go2(piece("microwave", 2.2, 0.3)), simulated_panda([])
    robot = replace(
        walker, arm=table.arm, effector=table.effector, workspace=table.workspace, floor=walker.workspace
    )
    with walking_agent(robot) as agent:
        result = agent.run("Go to the front of the microwave")
    assert result.status == "success", result.message
    assert robot.base.base_to_world()[:2, 3] == pytest.approx([1.2, 0.3], abs=0.2)
