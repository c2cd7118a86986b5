"""Robot models, collision checks, grasps, placements and paths."""
