"""Front ends: the command line and the run report."""
