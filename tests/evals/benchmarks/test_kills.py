from sofar_agent.evals.benchmarks.kills import resume_faults


def test_a_resumed_run_whose_poses_are_unknown_is_no_success():
    assert resume_faults({"status": "success"}, ([], []), ([], [])) == [
        "the objects' final poses are unknown"
    ]
