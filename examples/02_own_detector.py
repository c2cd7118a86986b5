"""Plug in a detector of your own. This one knows things only by their height, and needs no download."""

import numpy as np

from sofar_agent import Agent


class ByHeight:
    def score(self, phrases, proposals, marked):
        heights = np.array([proposal.points[:, 2].max() for proposal in proposals])
        fits = {"tower": heights == heights.max(), "tray": heights == heights.min()}
        return np.array([fits.get(phrase, np.zeros(len(proposals))) for phrase in phrases], dtype=float)


if __name__ == "__main__":
    with Agent(scene="kitchen", detector="__main__:ByHeight") as agent:
        result = agent.run("Put the tower on the tray")
    print(result.status, result.message)
