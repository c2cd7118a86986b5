"""The planner that needs no model: a grammar for commands, questions and follow-ups."""
