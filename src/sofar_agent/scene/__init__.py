"""What the robot believes is around it: objects, supports, names and directions."""
