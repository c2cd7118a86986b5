"""The MuJoCo simulator and its objects."""
