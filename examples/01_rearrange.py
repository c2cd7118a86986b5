"""Give the simulated robot an instruction, and read what it measured.

Usage: python examples/01_rearrange.py ["an instruction"]
"""

import sys

from sofar_agent import Agent

instruction = sys.argv[1] if len(sys.argv) > 1 else "Turn the mug's handle to the right"

with Agent(scene="desk", progress=lambda stage, line: print(f"{stage}: {line}")) as agent:
    result = agent.run(instruction)

for goal in result.goals:
    for check in goal.checks:
        print("ok" if check.ok else "NO", check)
print(result.status, result.message)
