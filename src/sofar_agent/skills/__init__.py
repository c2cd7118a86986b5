"""What the robot can do: the `Skill` base class, the loop that runs any skill, and a folder a skill."""
