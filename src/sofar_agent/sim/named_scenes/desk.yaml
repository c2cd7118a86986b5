objects:
  - {id: bottle, kind: bottle, position: [0.44, 0.26, 0.05], quat_xyzw: [0.683, 0.183, 0.183, 0.683]}
  - {id: mug, kind: mug, position: [0.55, -0.06, 0], quat_xyzw: [0, 0, -0.609, 0.793]}
  - {id: apple, kind: apple, position: [0.37, -0.12, 0]}
  - {id: bowl, kind: bowl, position: [0.66, 0.25, 0]}
