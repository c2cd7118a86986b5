import json
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import can_and_box, centers, oracle_agent, simulated_panda

from sofar_agent.app.chat.session import Session
from sofar_agent.app.web import controls as control_module
from sofar_agent.app.web import watcher as watcher_module
from sofar_agent.app.web.board import Board
from sofar_agent.app.web.camera import CameraFeed, world_to_clip
from sofar_agent.app.web.controls import UNREAD, Controls
from sofar_agent.app.web.pace import Pace
from sofar_agent.app.web.watcher import Watcher
from sofar_agent.control.gate import Motion
from sofar_agent.errors import TrackingError
from sofar_agent.sim.sensors.cameras import SimCamera
from sofar_agent.spatial.poses import transform


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def small_robot():
    return simulated_panda(can_and_box(), cameras=["front"])


def shown(board):
    return json.loads(board.news({}))


def test_a_simulation_is_held_to_real_time():
    with simulated_panda([]) as robot:
        start = time.monotonic()
        robot.simulation.on_step.append(Pace(robot.clock))
        for _ in range(30):
            robot.clock.sleep(0.01)
    assert time.monotonic() - start > 0.29


def test_marks_fall_on_their_pixels_and_a_lost_camera_is_said_to_be(monkeypatch):
    board, camera, point = Board(), small_robot().cameras["front"], np.array([0.45, 0.15, 0.05])
    frame = camera.capture(64)
    x, y, _, w = world_to_clip(frame) @ np.append(point, 1)
    assert np.array([32 * (1 + x / w), 24 * (1 - y / w)]) == pytest.approx(
        frame.project(point[None])[0][0] + 0.5
    )

    def lose(*_):
        raise TrackingError("Lost the camera.")

    feed = CameraFeed(board, camera, dict)
    feed.show(64)
    monkeypatch.setattr(SimCamera, "capture", lose)
    feed.show(64)
    assert shown(board)["camera"]["fault"] == "Lost the camera." and "image" in shown(board)["camera"]


def test_the_view_follows_a_move_that_is_stopped_in_the_air_and_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher_module, "Pace", lambda _: lambda: None)
    board, plans = Board(), []
    with (
        oracle_agent(None, robot=small_robot(), sensors="ideal") as agent,
        agent.converse(tmp_path) as conversation,
        Session(agent, conversation, can_approve=True) as session,
        Watcher(board, session) as watcher,
    ):
        cell = agent._cell

        def stop_in_the_air():
            watcher.view.poses()
            if not plans and cell.arm.is_holding and cell.arm.tcp_to_world()[2, 3] > 0.2:
                plans.append(shown(board)["plan"])
                session.submit("no, wait")
                session.reset()

        def finish(text):
            session.submit(text)
            eventually(lambda: not session.busy)
            key = str(cell.memory.moves[-1].key)
            can, pose = shown(board)[f"object/{key}"], np.reshape(watcher.view.poses()[key], (4, 4)).T
            assert can["name"] == "can"
            assert np.linalg.norm(transform(pose, np.array(can["center"])) - centers(agent)[0]) < 0.04
            return session.outcome[0]

        agent.robot.simulation.on_step.append(stop_in_the_air)
        assert finish("Put the can left of the box") == "stopped" and plans[0]["ghost"] and plans[0]["path"]
        assert agent.stopped and agent.robot.effector.state().holding, "a reset while busy must not count"
        session.submit("/reset")
        assert finish("/resume") == "success" and "plan" not in shown(board)


def test_a_real_camera_is_filmed_apart_and_an_answer_fits_only_its_own_plan(monkeypatch):
    board, robot, filmers, lines = Board(), replace(small_robot(), simulation=None), set(), []
    frame = robot.cameras["front"].capture(320)
    monkeypatch.setattr(SimCamera, "capture", lambda *_: filmers.add(threading.current_thread()) or frame)
    with (
        oracle_agent(None, robot=robot, oracles=()) as agent,
        agent.converse() as conversation,
        Session(agent, conversation, can_approve=True) as session,
        Watcher(board, session),
        board.reading(),
    ):
        eventually(lambda: filmers - {threading.current_thread()})
        session.on_line.append(lines.append)
        controls, answers = Controls(board, session, str), []

        def ask():
            session.between_turns(lambda: answers.append(agent._cell.gate.approve(Motion("Wave"))))
            eventually(lambda: session.consent)
            controls.update()
            return shown(board)["status"]["asking"]["id"]

        def answer(do, plan):
            controls.act(json.dumps({"do": do, "plan": plan}))

        monkeypatch.setattr(control_module, "ARMING_S", 1000)
        first = ask()
        answer("approve", first)
        answer("reject", first)
        eventually(lambda: answers)
        monkeypatch.setattr(control_module, "ARMING_S", -1)
        second = ask()
        answer("reject", first)
        answer("approve", second)
        eventually(lambda: len(answers) == 2)
        assert answers == [False, True]

        for bad in ("[", '{"do": "dance"}', json.dumps({"do": "say", "text": "x" * 4001}), b"\xff"):
            controls.act(bad)
        assert [line.text for line in lines] == [UNREAD] * 4 and not conversation.turns


def test_objects_get_the_detectors_guesses_and_suggestions_before_any_request():
    board, answers = Board(), iter([("apple", 0.9), ("bowl", 0.3)])
    with (
        oracle_agent(None, robot=small_robot(), sensors="ideal") as agent,
        agent.converse() as conversation,
        Session(agent, conversation, can_approve=True) as session,
        Watcher(board, session) as watcher,
    ):
        cell = agent._cell
        cell.perceiver = replace(cell.perceiver, detector=SimpleNamespace(identify=lambda _: next(answers)))
        watcher.update()
        eventually(lambda: "Move the apple 10 cm to the left" in shown(board).get("suggestions", ()))
        assert shown(board)["object/1"]["name"] == "apple" and shown(board)["object/2"]["name"].endswith(
            "thing"
        )
        assert not any(track.name for track in cell.scene.objects.values()), "a guess must settle no name"
        assert watcher.point_at(1) == "the apple"
        eventually(lambda: cell.scene.track(1).name == "apple")
