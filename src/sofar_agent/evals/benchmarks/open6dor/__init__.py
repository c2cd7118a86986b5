"""The Open6DOR benchmark: its task files, its scorer, and its tasks with stand-in objects."""
