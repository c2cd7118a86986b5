"""Demonstrations for policy learning: verified requests, written as a LeRobot dataset."""
