"""`sofar eval skills`: what the robot does beyond picking and placing, with a module for each kind."""
