"""From colour and depth to named, tracked objects and their directions."""
