"""Direct orders to the arm: let go, go home, move the hand, hold a thing out, point at it, look at it."""
