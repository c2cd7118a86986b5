"""Collision checks, paths, their timing and their limits."""
