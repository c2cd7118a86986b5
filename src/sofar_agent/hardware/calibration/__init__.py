"""Hand-eye calibration: where a camera is, from pictures of a printed board."""
