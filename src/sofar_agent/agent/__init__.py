"""The agent: settings, wiring of models and robots, and the offline planner."""
