"""Detectors, which say how well a name fits a picture of an object."""
