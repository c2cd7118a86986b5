"""The shipped model: geometry proposes directions, and a small network scores them against a phrase."""
