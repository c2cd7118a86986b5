"""Thin typed tools over the workcell, and their registry."""
