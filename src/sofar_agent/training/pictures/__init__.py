"""Training the network that reads directions from pictures."""
