from dataclasses import replace

import numpy as np
import pytest

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.skills import push
from sofar_agent.evals.benchmarks.skills.benchmark import Skills
from sofar_agent.evals.tabletop.layout import settled
from sofar_agent.spatial.poses import shifted


def test_an_unknown_kind_is_refused_by_name():
    with pytest.raises(InputError, match="push"):
        Skills(kind=["posh"]).tasks()


def test_a_slide_passes_only_where_it_was_asked_for():
    task = Skills(kind=["push"])._draw("push", push.SORTS.index("shift"))
    start = settled(task.objects, max_drift_m=0.03)

    def faults(shift_m):
        moved = replace(start["0"], mesh_to_world=shifted(start["0"].mesh_to_world, shift_m), speed_m_s=0.0)
        return push.faults(task, start, {**start, "0": moved})

    assert faults(task.shift_m) == []
    assert faults(np.zeros(3)) == faults(-task.shift_m) == ["wrong place"]
