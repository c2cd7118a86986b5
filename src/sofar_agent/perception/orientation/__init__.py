"""Semantic orientation: which way a part or a use of an object points."""
