"""SimplerEnv: the benchmark itself through a bridge, and look-alikes of its tasks in our simulator."""
