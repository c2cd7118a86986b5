"""Simulated arms, end effectors and bases."""
