"""The double of SimplerEnv, and a detector for its plainly coloured things."""

from pathlib import Path

import numpy as np

DOUBLE = Path(__file__).parents[3] / "sim/simpler/double"
HUES = {"coke can": (1, 0, 0), "green block": (0, 1, 0), "yellow block": (1, 1, 0)}


class ColourDetector:
    def score(self, phrases, proposals, marked):
        seen = []
        for proposal in proposals:
            columns, rows = np.rint(proposal.frame.project(proposal.points)[0]).astype(int).T
            color = proposal.frame.color
            inside = rows.clip(0, color.shape[0] - 1), columns.clip(0, color.shape[1] - 1)
            seen.append(tuple(np.median(color[inside], axis=0) > 128))
        return np.array([[float(HUES[phrase] == hue) for hue in seen] for phrase in phrases])
