"""Data building and model training."""
