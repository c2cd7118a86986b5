"""Long tasks: several goals in one scene, judged together on the final truth."""
