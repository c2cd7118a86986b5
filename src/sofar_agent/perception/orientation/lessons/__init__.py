"""Directions that the user has taught, kept on disk and recognised again by their looks."""
