"""PointSO, the paper's orientation network. Import from the modules: most of them load torch.

- `config`: `PointSOConfig`, `TextConfig`, the named sizes and the fusions.
- `patches`: `resample`, `normalise` and `make_patches`, in NumPy.
- `network`: `PointSONetwork`, the trainable part.
- `text`: `TextTower`, the frozen CLIP encoder, and `pretrained_text_tower`.
- `checkpoint`: `load_checkpoint` and `save_checkpoint`, in the authors' layout.
- `model`: `PointSO`, the `OrientationModel`.
- `reference`: `authors_procedure`, the slow way to ask, for comparison.
"""
