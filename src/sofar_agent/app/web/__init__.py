"""The chat in a browser, beside the robot's camera and a 3D view. The page's own code is in `static/`."""
