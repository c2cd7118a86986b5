"""`sofar eval latency`: how long a person waits for five common kinds of work."""
