"""From a walking robot's frames to a floor map, walls and objects."""
