# The paper's Table 14, with the rank and alpha of the authors' released adapters.
model: llava-hf/llava-1.5-7b-hf
rank: 128
alpha: 256
epochs: 2
warmup_epochs: 0.03
batch_size: 128
learning_rate: 2.0e-5
weight_decay: 0
schedule: cosine
save_every: 10
