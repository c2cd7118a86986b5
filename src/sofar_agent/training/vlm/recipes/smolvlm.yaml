# Sized for one CPU core: 16 tokens a picture, and eight dialogues a pass.
model: HuggingFaceTB/SmolVLM-256M-Instruct
rank: 16
alpha: 32
picture_px: 256
pack: 8
kept_pictures: 256
epochs: 1
warmup_epochs: 0.03
batch_size: 8
learning_rate: 8.0e-4
weight_decay: 0
schedule: linear
save_every: 50
