"""How well, and how fast, an orientation model answers."""
