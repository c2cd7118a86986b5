"""Asking SmolVLM how likely several replies are, in one pass over each picture."""

from collections.abc import Hashable, Sequence

import numpy as np
import torch
from cachetools import LRUCache, cachedmethod
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoTokenizer

from sofar_agent.perception.models.hub import fast_dtype, opening, resolve_device
from sofar_agent.perception.models.sharing import inference, loaded_once, picture_key
from sofar_agent.spatial.poses import Array

BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER_PICTURE = "<fake_token_around_image>{question}<end_of_utterance>\nAssistant:{begun}"

PATCH_PX, BLOCK_PATCHES = 16, 2
KEPT_PICTURES = 128
PLAIN_LEVELS = 32
"""A patch whose pixels are all this near to the colour of the picture's border is backdrop."""

Reply = tuple[str, str, str]
"""A question, the words with which the reply begins, and the words whose likelihood is wanted."""


class SmolVLM:
    def __init__(self, source: str, device: str = "auto") -> None:
        self._device = resolve_device(device)
        with opening(source, "a SmolVLM model", "SOFAR_READING_MODEL") as folder:
            self._tokenizer = AutoTokenizer.from_pretrained(folder)
            model = AutoModelForImageTextToText.from_pretrained(folder, dtype="auto")
        # Copying first lets go of the mapped file, so that it and the widened weights are never both held.
        for weights in model.parameters():
            weights.data = weights.data.clone()
        for weights in model.parameters():
            weights.data = weights.data.to(fast_dtype(self._device))
        self._model = model.to(self._device).eval()
        self._encoded: LRUCache[Hashable, torch.Tensor] = LRUCache(KEPT_PICTURES)

    @cachedmethod(lambda self: self._encoded, lambda _, picture, size_px: (picture_key(picture), size_px))
    @inference()
    def encode(self, picture: Array, size_px: int) -> torch.Tensor:
        """A picture as rows of the language model's input. `size_px` is a multiple of 64."""
        resized = np.array(Image.fromarray(picture).resize((size_px, size_px), Image.Resampling.LANCZOS))
        pixels = (
            torch.from_numpy(resized).permute(2, 0, 1)[None].to(self._device, self._model.dtype) / 127.5 - 1
        )
        vision, side = self._model.model.vision_model, size_px // PATCH_PX
        kept, groups, sizes = (torch.from_numpy(part).to(self._device) for part in _patch_groups(resized))
        patches = vision.embeddings(pixels, torch.ones(1, side, side, dtype=torch.bool, device=self._device))
        # A patch draws as much attention as all that it stands for.
        weights = sizes.to(patches).log()[None, None, None]
        hidden = vision.encoder(inputs_embeds=patches[:, kept], attention_mask=weights).last_hidden_state
        return self._model.model.connector(vision.post_layernorm(hidden)[:, groups])[0]

    @inference()
    def log_likelihoods(self, encoded: torch.Tensor, replies: Sequence[Reply]) -> Array:
        """Replies that begin alike share tokens: they form a tree, where each sees only its ancestors."""
        tokens, parents, steps = self._tree(replies)
        language = self._model.model.text_model
        inputs = self._inputs(encoded, tokens)
        shared = len(inputs) - len(tokens)
        sees = torch.ones(len(inputs), len(inputs), dtype=torch.bool).tril()
        for node, parent in enumerate(parents, start=shared):
            sees[node] = sees[shared + parent]
            sees[node, node] = True
        mask = torch.where(sees, 0.0, torch.finfo(inputs.dtype).min).to(inputs)[None, None]
        positions = (sees.sum(dim=1) - 1)[None].to(self._device)
        hidden = language(
            inputs_embeds=inputs[None], attention_mask=mask, position_ids=positions, use_cache=False
        )
        nodes = sorted({node for path in steps for node, _ in path})
        logits = (
            self._model.lm_head(hidden.last_hidden_state[0, shared:][nodes]).float().log_softmax(-1).cpu()
        )
        return np.array(
            [sum(float(logits[nodes.index(node), token]) for node, token in path) for path in steps]
        )

    def _inputs(self, encoded: torch.Tensor, following: list[int]) -> torch.Tensor:
        before, after = (
            self._model.get_input_embeddings()(torch.tensor(tokens, device=self._device))
            for tokens in (self._tokens(BEFORE_PICTURE), following)
        )
        return torch.cat([before, encoded, after])

    def _tree(self, replies: Sequence[Reply]) -> tuple[list[int], list[int], list[list[tuple[int, int]]]]:
        """Each node's token and parent (-1 for the picture), and each reply's (node, next token) steps."""
        nodes: dict[tuple[int, int], int] = {}
        steps = []
        for question, begun, wanted in replies:
            prompt = self._tokens(AFTER_PICTURE.format(question=question, begun=begun))
            whole, parent, path = prompt + self._tokens(wanted), -1, []
            for index, token in enumerate(whole[:-1]):
                parent = nodes.setdefault((parent, token), len(nodes))
                if index + 1 >= len(prompt):
                    path.append((parent, whole[index + 1]))
            steps.append(path)
        return [token for _, token in nodes], [parent for parent, _ in nodes], steps

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)


load_smolvlm = loaded_once(SmolVLM)


def _patch_groups(picture: Array) -> tuple[Array, Array, Array]:
    """The patches to encode, each patch's index among them, and how many each stands for.

    One patch stands for all the backdrop in its block, which leaves under half of the work.
    """
    side = len(picture) // PATCH_PX
    backdrop = np.median(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]), axis=0)
    strays = np.abs(picture - backdrop).reshape(side, PATCH_PX, side, -1).max(axis=(1, 3))
    rows, columns = np.indices((side, side))
    blocks = side**2 + rows // BLOCK_PATCHES * side + columns // BLOCK_PATCHES
    labels = np.where(strays < PLAIN_LEVELS, blocks, rows * side + columns).ravel()
    return np.unique(labels, return_index=True, return_inverse=True, return_counts=True)[1:]
