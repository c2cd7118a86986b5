from dataclasses import replace

import numpy as np

from sofar_agent.evals.benchmarks.articulation import articulation_tasks, faults
from sofar_agent.sim.truth import TrueObject


def test_tasks_take_turns_and_are_judged_on_the_joint():
    drawer, door, lid = articulation_tasks(3, 1)
    assert [task.track for task in (drawer, door, lid)] == ["drawer", "door", "lid"]
    assert {drawer.robot, door.robot} == {"panda", "panda-suction"}
    for task, short, wide in ((drawer, 0.149, 0.151), (door, np.radians(59), np.radians(61))):
        item = task.scene()[0]

        def judged(value, task=task, item=item):
            shut = {part.name: 0.0 for part in item.model.parts}
            state = {
                "0": TrueObject(item.model, item.mesh_to_world, 0.0, frozenset(), shut | {task.part: value})
            }
            return faults(task, state, state)

        assert (judged(short), judged(wide)) == (["not open"], [])
        closing = replace(task, start=wide)
        assert (judged(wide / 10, closing), judged(wide / 20, closing)) == (["not closed"], [])
