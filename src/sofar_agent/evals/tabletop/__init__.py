"""Simulated table-top tasks: their objects, their layout, one episode, and strict scoring."""
