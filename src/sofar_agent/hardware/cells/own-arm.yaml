# An arm added by its URDF alone, in simulation. Put your own file in place of this one.
version: 1
arm:
  file: own-arm.urdf
  flange: flange                    # the link that carries the effector, with its z pointing out of the arm
  home: [0, -0.4, 1.65, 0, 1.6, 0]  # high over the table, looking down at it
effector: jaw
obstacles:
  - {name: a post, lower_m: [-0.1, 0.55, 0], upper_m: [0, 0.65, 1]}
