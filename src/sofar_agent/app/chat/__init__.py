"""A conversation with a person who is watching: what both chats share, and the terminal."""
