"""Objects in one picture from a file."""
