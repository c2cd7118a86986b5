"""Building data for, and training, either orientation model."""
