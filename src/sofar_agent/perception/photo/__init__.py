"""One picture from a file, with or without depth: reading it, and finding the things in it."""
