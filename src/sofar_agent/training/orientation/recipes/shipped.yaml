# The second half: every family, from the end of the left-out run, whose evidence also calibrates it.
extends: scorer
init: runs/left-out/model.safetensors
learning_rate: 0.0025
seed: 1
phrase_drift: 0.55
