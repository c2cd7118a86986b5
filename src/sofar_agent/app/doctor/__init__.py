"""Checking an installation. Nothing moves, and nothing is downloaded."""
