"""The only code that moves a robot: the gate, and a controller for an arm and for a base."""
