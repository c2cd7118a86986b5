"""Objects on a table, seen by calibrated depth cameras."""
