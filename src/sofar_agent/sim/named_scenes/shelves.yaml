objects:
  - {id: shelves, kind: shelves, seed: 2, position: [0.58, 0.3, 0], quat_xyzw: [0, 0, -0.866, 0.5]}
  - {id: tray, kind: tray, seed: 1, position: [0.68, -0.26, 0]}
  - {id: can, kind: can, position: [0.42, -0.12, 0]}
  - {id: apple, kind: apple, position: [0.38, -0.3, 0]}
