objects:
  - {id: box, kind: cardboard_box, position: [0.52, 0.26, 0]}
  - {id: apple, kind: apple, position: [0.4, -0.05, 0]}
  - {id: lemon, kind: lemon, position: [0.62, -0.04, 0]}
  - {id: can, kind: can, position: [0.42, -0.24, 0]}
  - {id: mug, kind: mug, position: [0.62, -0.22, 0]}
