# The paper's Table 14. `size: paper-small` and so on give Table 15's narrower widths.
model: pointso
network: {size: small, drop_path: 0.2, points: 10000, patches: 512, patch_size: 32}
epochs: 300
warmup_epochs: 10
batch_size: 256
optimizer: adamw
learning_rate: 5.0e-5
weight_decay: 0.05
schedule: cosine
augmentation: [rotate, view, jitter]
workers: 4
