objects:
  - {id: stove, kind: stove, seed: 1, position: [0.62, -0.27, 0], quat_xyzw: [0, 0, 1, 0]}
  - {id: controls, kind: control_box, seed: 1, position: [0.44, 0.33, 0], quat_xyzw: [0, 0, -0.707, 0.707]}
  - {id: tree, kind: mug_tree, seed: 1, position: [0.7, 0.08, 0], quat_xyzw: [0, 0, 1, 0]}
  - {id: mug, kind: mug, position: [0.42, -0.02, 0]}
