objects:
  - {id: bottle, kind: bottle, scale: 0.42, position: [0.2, -0.15, 0.03], quat_xyzw: [0.707, 0, 0, 0.707]}
  - {id: mug, kind: mug, scale: 0.55, position: [0.32, 0.03, 0], quat_xyzw: [0, 0, 0.383, 0.924]}
  - {id: apple, kind: apple, scale: 0.5, position: [0.21, 0.02, 0]}
  - {id: bowl, kind: bowl, scale: 0.6, position: [0.21, 0.14, 0]}
