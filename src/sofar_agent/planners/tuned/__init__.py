"""A VLM that `sofar train vlm` has tuned, as the planner."""
