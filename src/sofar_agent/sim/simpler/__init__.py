"""SimplerEnv's two robots behind the ports. The benchmark itself runs in a child process."""
