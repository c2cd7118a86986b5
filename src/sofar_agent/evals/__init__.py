"""Benchmarks, scorers and their runner."""
