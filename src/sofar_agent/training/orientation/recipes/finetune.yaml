# Teaching the shipped model your own meshes. Give generated data too, or it forgets other families.
extends: scorer
init: shipped
epochs: 3
batch_size: 64
learning_rate: 0.0006
weight_decay: 0
balance_sets: true
calibration_views: 0
