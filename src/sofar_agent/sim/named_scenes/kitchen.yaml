objects:
  - {id: plate, kind: plate, position: [0.6, 0.2, 0]}
  - {id: cup, kind: cup, position: [0.42, -0.04, 0]}
  - {id: can, kind: can, position: [0.6, -0.12, 0]}
  - {id: apple, kind: apple, position: [0.38, 0.2, 0]}
  - {id: box, kind: box, position: [0.4, -0.26, 0], quat_xyzw: [0, 0, 0.259, 0.966]}
