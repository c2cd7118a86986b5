"""A run folder holds every later agent to its robot, approval, limits and stop."""

import pytest
from commands import sofar
from paper_robot import PaperArm, nodding_agent

from sofar_agent import InputError

pytestmark = pytest.mark.usefixtures("quick_agents")


def refuse(motion):
    return False


def cut_short(arm, folder, **keywords):
    with nodding_agent(arm, approve=refuse, **keywords) as agent:
        assert agent.run("nod 50", out=folder).resumable


@pytest.mark.parametrize(("then", "now"), [(0.1, "0.9"), (0.9, "0.1"), (None, "0.1"), (0.1, "")])
@pytest.mark.parametrize("from_folder", [True, False])
def test_the_stricter_limit_holds_in_a_resumed_run(tmp_path, monkeypatch, then, now, from_folder):
    arm = PaperArm()
    cut_short(arm, tmp_path, speed_share=then)
    monkeypatch.setenv("SOFAR_SPEED_SHARE", now)
    with nodding_agent(arm, tmp_path if from_folder else None, approval=False) as agent:
        assert agent.resume(tmp_path).status == "success"
    assert arm.last_duration_s == pytest.approx(0.1 / (0.1 * arm.model.max_speed[-1]))


def test_fences_are_intersected_and_the_folder_keeps_the_result(tmp_path):
    arm = PaperArm()
    cut_short(arm, tmp_path, fence_m=(0, -1, 0, 1, 1, 1))
    with nodding_agent(arm, tmp_path, fence_m=(-1, -0.5, 0, 2, 2, 2)) as agent:
        agent.resume(tmp_path)
    with nodding_agent(arm, tmp_path) as agent:
        assert (agent.robot.limits.lower_m, agent.robot.limits.upper_m) == ((0, -0.5, 0), (1, 1, 1))
    with pytest.raises(InputError, match="no space in common"):
        nodding_agent(arm, tmp_path, fence_m=(2, 2, 2, 3, 3, 3))


def test_a_variable_does_not_waive_a_folders_approval(tmp_path, monkeypatch):
    arm = PaperArm()
    cut_short(arm, tmp_path)
    monkeypatch.setenv("SOFAR_APPROVAL", "false")
    with nodding_agent(arm) as agent:
        assert "nobody to ask" in agent.resume(tmp_path).message
    assert arm.begun == []


def test_approval_that_was_turned_on_later_stays_on_though_one_sitting_waives_it(tmp_path):
    arm = PaperArm()
    with nodding_agent(arm) as agent, agent.converse(tmp_path):
        agent.approve_with(refuse)
    with nodding_agent(arm, tmp_path, approval=False) as agent, agent.converse(tmp_path):
        assert not agent.needs_approval
    with nodding_agent(arm, tmp_path) as agent:
        assert agent.needs_approval


@pytest.mark.parametrize(("then", "now"), [(None, "left"), ("left", None), ("left", "right")])
def test_a_run_goes_on_only_with_its_own_robot(tmp_path, then, now):
    arm = PaperArm()
    cut_short(arm, tmp_path, address=then and f"{tmp_path} {then}")
    with (
        nodding_agent(arm, address=now and f"{tmp_path} {now}", approval=False) as agent,
        pytest.raises(InputError, match="Start a new run"),
    ):
        agent.resume(tmp_path)
    assert arm.begun == []


def test_a_real_robot_stays_stopped_in_a_new_run_until_its_cell_is_reset(tmp_path):
    arm, address = PaperArm(), f"{tmp_path.name}.invalid"
    (cell := tmp_path / "cell.yaml").write_text(
        f"arm: {{name: panda, driver: panda, address: {address}}}\ncameras: {{eye: {{mount: wrist}}}}\n"
        "workspace: {}\nlimits: {lower_m: [0, -1, 0], upper_m: [1, 1, 1]}\n"
    )
    with nodding_agent(arm, address=address) as agent:
        agent.stop()
    with nodding_agent(arm, address=address, approval=False) as agent:
        assert agent.run("nod 1").status == "stopped"
        assert sofar(f"reset {cell}")["was_stopped"]
        assert agent.run("nod 2").status == "success"
    assert arm.begun == [2] and not sofar(f"reset {cell}")["was_stopped"]


def test_a_new_simulated_job_does_not_inherit_the_stop_of_its_folder(tmp_path):
    with nodding_agent(PaperArm()) as agent:
        agent.stop()
        assert agent.run("nod 1", out=tmp_path).status == "stopped"
    with nodding_agent(PaperArm()) as agent:
        assert agent.run("nod 1", out=tmp_path).status == "success"


def test_a_reset_cannot_let_the_stopped_request_go_on():
    def stop_reset_and_approve(motion):
        agent.stop()
        with pytest.raises(InputError, match="still busy"):
            agent.reset()
        return True

    arm = PaperArm()
    with nodding_agent(arm, approve=stop_reset_and_approve) as agent:
        assert agent.converse().say("nod 1").status == "stopped"
    assert arm.begun == []


def test_a_scene_is_refused_on_a_real_robot_of_any_kind(tmp_path):
    with pytest.raises(InputError, match="is a real robot"):
        nodding_agent(PaperArm(), address=str(tmp_path), scene="desk")
