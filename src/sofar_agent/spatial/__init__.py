"""Poses, clouds, cameras, goals and relations, in NumPy and SciPy alone."""
