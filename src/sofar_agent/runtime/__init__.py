"""The workcell that tools share: robot, scene, goals, plans and verification."""
