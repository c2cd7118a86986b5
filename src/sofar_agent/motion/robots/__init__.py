"""Robot models: reading their files, kinematics and end effectors."""
