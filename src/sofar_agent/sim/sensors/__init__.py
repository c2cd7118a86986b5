"""Simulated cameras, and the ray caster that draws their pictures."""
