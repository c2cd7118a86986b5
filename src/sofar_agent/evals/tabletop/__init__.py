"""Simulated table-top tasks: their objects, their layout, and strict scoring."""
