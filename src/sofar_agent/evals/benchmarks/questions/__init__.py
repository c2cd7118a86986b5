"""Benchmarks of spatial questions: our own on simulated scenes, and two published ones."""
