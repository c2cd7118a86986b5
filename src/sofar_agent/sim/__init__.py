"""Simulated worlds behind the ports: our own in MuJoCo, LIBERO and SimplerEnv."""
