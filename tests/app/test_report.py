import re

from support import can_and_box, oracle_agent, simulated_panda

from sofar_agent.agent import run_folder
from sofar_agent.app.report import write_report
from sofar_agent.app.timeline import timeline
from sofar_agent.errors import TrackingError
from sofar_agent.sim.sensors.cameras import SimCamera

TASK = "Move the can 12 cm to the right"


def event(name, depth, earlier_pictures, pictures=()):
    return {"name": name, "depth": depth, "earlier_pictures": earlier_pictures, "pictures": list(pictures)}


def order_of(events, pictures):
    moments = timeline(events, [{"name": name} for name in pictures])
    return [f"{moment.kind} {moment.item['name']}" for moment in moments]


def words_of(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.read_text()).split())


def test_a_tools_pictures_and_result_come_where_they_happened():
    events = [event("outer", 0, 0, [0, 2]), event("inner", 1, 1, [1]), event("resumed", 0, 4)]
    assert order_of(events, ["map", "close", "done", "stopped", "last"]) == [
        "start outer",
        "picture map",
        "whole inner",
        "picture close",
        "picture done",
        "end outer",
        "picture stopped",
        "whole resumed",
        "picture last",
    ]


def test_in_a_record_of_the_first_release_a_picture_ends_its_tool():
    events = [{"name": "outer", "depth": 0, "pictures": [0]}, {"name": "inner", "depth": 1, "pictures": []}]
    assert order_of(events, ["done"]) == ["start outer", "whole inner", "picture done", "end outer"]


def test_a_dry_run_shows_its_plan(tmp_path):
    robot = simulated_panda(can_and_box(), cameras=["front"])
    with oracle_agent(None, robot=robot, sensors="ideal") as agent:
        agent.run(TASK, out=tmp_path, dry_run=True)
    page = write_report(tmp_path)
    assert page.read_text().count("<polyline") == 2 and "Not carried out: a dry run" in words_of(page)


def test_a_resumed_turn_shows_each_approval_and_never_ends_on_an_older_picture(tmp_path, monkeypatch):
    answers = iter([False, True])
    robot = simulated_panda(can_and_box(), cameras=["front"])

    def lose_camera(*_):
        raise TrackingError("Lost the camera.")

    def stop_once_moving():
        if not agent._cell.arm.is_home:
            assert not first.exists(), "the rejected turn's page outlasted the next motion"
            monkeypatch.setattr(SimCamera, "capture", lose_camera)
            agent._cell.log.film = None
            agent.stop()

    with oracle_agent(None, robot=robot, sensors="ideal") as agent, agent.converse(tmp_path) as talk:
        agent.approve_with(lambda _: next(answers))
        talk.say(TASK)
        first = write_report(tmp_path)
        assert 'alt="After"' in first.read_text()
        talk.say("Sing a song")
        robot.simulation.on_step.append(stop_once_moving)
        assert talk.resume().status == "stopped"
    assert write_report(tmp_path) == first and 'alt="After"' not in first.read_text()
    story = (
        f"Plan: can.*Rejected.*{run_folder.LAST_PICTURE}.*Resuming.*Plan: can.*Approved.*Stopped on request"
    )
    assert re.search(f"{story}.*may be older than the last motion", words_of(first))
