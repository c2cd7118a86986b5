objects:
  - {id: cabinet, kind: drawer_cabinet, seed: 11, position: [0.56, 0.3, 0], quat_xyzw: [0, 0, -0.766, 0.643]}
  - {id: can, kind: can, position: [0.6, -0.32, 0]}
  - {id: apple, kind: apple, position: [0.3, -0.4, 0]}
