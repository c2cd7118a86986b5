"""The arithmetic behind the `measure` tool."""
