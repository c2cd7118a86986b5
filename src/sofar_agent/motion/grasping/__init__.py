"""Grasp generators for jaws, suction cups and hands."""
