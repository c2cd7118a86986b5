"""The tools, served to an outside model over the Model Context Protocol."""
