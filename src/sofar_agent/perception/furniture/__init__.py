"""From the points of a cabinet to its body, drawers, doors and lids."""
