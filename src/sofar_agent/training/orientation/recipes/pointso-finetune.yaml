# Table 14's fine-tuning.
extends: pointso-small
init: qizekun/PointSO/small.pth
epochs: 50
warmup_epochs: 5
augmentation: [rotate]
