"""Walking to one side of an object."""
