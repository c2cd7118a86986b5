"""The grammar of requests to place, turn or use an object. What it cannot wholly read, it refuses."""
