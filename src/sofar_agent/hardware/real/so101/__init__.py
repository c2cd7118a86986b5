"""The SO-101: six Feetech STS3215 servos on one serial line, calibrated by LeRobot."""
