objects:
  - {id: hammer, kind: hammer, position: [0.5, 0.2, 0], quat_xyzw: [0, 0, 0.131, 0.991]}
  - {id: screwdriver, kind: screwdriver, position: [0.58, -0.08, 0], quat_xyzw: [0, 0, 0.5, 0.866]}
  - {id: mug, kind: mug, position: [0.4, -0.22, 0], quat_xyzw: [0, 0, 0.707, 0.707]}
