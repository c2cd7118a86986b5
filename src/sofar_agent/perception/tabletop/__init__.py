"""From calibrated depth frames to the objects on a table."""
