"""Dialogues as one pass of a model. Those about one picture share whatever they begin with."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import torch

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.dialogues import Row, open_picture
from sofar_agent.evals.draws import shuffled
from sofar_agent.planners.tuned.model import LocalVlm

MAX_ROW_TOKENS = 32_768


@dataclass(frozen=True)
class Pass:
    inputs: dict[str, torch.Tensor]
    places: torch.Tensor
    """The positions that predict a token of a reply. No other has a loss, or even logits."""
    targets: torch.Tensor
    owners: torch.Tensor
    """The dialogue that each target is from."""

    def losses(self, network: torch.nn.Module) -> tuple[torch.Tensor, torch.Tensor]:
        """Each target's loss, and for each dialogue whether all its targets were the likeliest."""
        logits = network(**self.inputs, logits_to_keep=self.places, use_cache=False).logits[0].float()
        if len(logits) != len(self.places):  # Not every model heeds `logits_to_keep`.
            logits = logits[self.places]
        misses = torch.bincount(self.owners, (logits.argmax(dim=1) != self.targets).float())
        return torch.nn.functional.cross_entropy(logits, self.targets, reduction="none"), misses == 0


def packs(rows: Sequence[Row], size: int, rng: np.random.Generator) -> list[list[Row]]:
    """Every row once, in shuffled groups that each have one picture. Their number never varies."""
    by_picture: dict[object, list[Row]] = {}
    for row in shuffled(rows, rng):
        by_picture.setdefault(row.picture, []).append(row)
    groups = [own[start : start + size] for own in by_picture.values() for start in range(0, len(own), size)]
    return shuffled(groups, rng)


def make_pass(vlm: LocalVlm, rows: Sequence[Row]) -> Pass:
    picture, device = open_picture(rows[0].picture), vlm.model.device
    encoded = [vlm.encode(picture, vlm.prompt(row.turns)) for row in rows]
    sequences = [inputs["input_ids"][0].tolist() for inputs in encoded]
    replies = [_reply_targets(vlm, row, tokens) for row, tokens in zip(rows, sequences, strict=True)]
    shared = min(_common(*sequences), *(min(targets) for targets in replies))
    tokens, positions, branches = sequences[0][:shared], list(range(shared)), [-1] * shared
    wanted = []
    for owner, (sequence, targets) in enumerate(zip(sequences, replies, strict=True)):
        wanted += [(len(tokens) + place - shared, target, owner) for place, target in targets.items()]
        end = max(targets) + 1
        tokens += sequence[shared:end]
        positions += range(shared, end)
        branches += [owner] * (end - shared)
    inputs = encoded[0]
    if len(rows) > 1:
        inputs = {name: value for name, value in inputs.items() if value.shape != inputs["input_ids"].shape}
        inputs["input_ids"] = torch.tensor([tokens], device=device)
        inputs["position_ids"] = torch.tensor([positions], device=device)
        inputs["attention_mask"] = _mask(torch.tensor(branches, device=device), vlm.model.dtype)
    return Pass(inputs, *torch.tensor(wanted, device=device).T)


@torch.no_grad()
def check_packing(vlm: LocalVlm, rows: Sequence[Row]) -> None:
    """A model with its own positions or masks for pictures would silently learn from the wrong input."""
    alone = torch.cat([make_pass(vlm, [row]).losses(vlm.model)[0] for row in rows])
    try:
        together = make_pass(vlm, rows).losses(vlm.model)[0]
    except (RuntimeError, ValueError, TypeError, IndexError):
        together = torch.full_like(alone, torch.nan)
    slack = 1e-3 if vlm.model.dtype == torch.float32 else 0.1
    if not (together - alone).abs().mean() < slack:
        raise InputError("This model reads packed dialogues differently from single ones. Add --set pack=1.")


def _reply_targets(vlm: LocalVlm, row: Row, tokens: list[int]) -> dict[int, int]:
    """The token that each position must predict: all of each reply, and then a stop."""
    if len(tokens) > MAX_ROW_TOKENS:
        raise InputError(
            f"The dialogue {row.id} has {len(tokens)} tokens, over the limit of {MAX_ROW_TOKENS}."
        )
    prompts = [vlm.prompt(row.turns[:count]) for count in range(1, len(row.turns) + 1)]
    *starts, whole = vlm.processor.tokenizer(prompts, add_special_tokens=False)["input_ids"]
    # The processor adds tokens for the picture, which comes before every reply.
    ends = [len(tokens) - len(whole) + _common(start, whole) for start in (*starts, whole)]
    targets: dict[int, int] = {}
    for start, end in zip(ends[::2], ends[1::2], strict=True):
        reply = list(takewhile(lambda token: token not in vlm.stops, tokens[start:end]))
        # Some templates end a reply with no stop token, and the model would never learn to stop.
        stop = tokens[start + len(reply)] if start + len(reply) < end else vlm.stops[0]
        targets |= dict(enumerate([*reply, stop], start - 1))
    return targets


def _common(*sequences: Sequence[int]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))))


def _mask(branches: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """A token sees the shared beginning, and what came before it in its own dialogue."""
    sees = ((branches[:, None] == branches) | (branches < 0)).tril()
    return torch.where(sees, 0.0, torch.finfo(dtype).min).to(dtype)[None, None]
