"""One file for each command. Heavy imports stay inside the functions, so that help is instant."""
