"""The offline planner's grammar: English requests to goals. What it cannot wholly read, it refuses."""

from sofar_agent.planners.offline.commands.steps import Step, parse

__all__ = ["Step", "parse"]
