# The candidate scorer, from nothing, on every family of the data.
model: scorer
network: {width: 160, layers: 3, heads: 4}
epochs: 6
warmup_epochs: 0.05
batch_size: 128
optimizer: muon
learning_rate: 0.003
weight_decay: 0.1
schedule: linear
save_every: 250
calibration_views: 900
