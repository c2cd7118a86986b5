"""Opening and closing drawers, doors and lids."""
