"""Objects in a room, seen from a base that walks."""
