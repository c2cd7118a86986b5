"""One module or folder for each `sofar eval` command."""
