"""Commands: from the words of a request to its steps, each of which is one call of a tool."""
