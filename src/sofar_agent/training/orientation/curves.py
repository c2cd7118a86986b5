"""A picture of a run's history."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from sofar_agent.training.orientation.loop import Record


def draw_curves(history: Sequence[Record], path: Path) -> None:
    figure = Figure(figsize=(10, 3.5), layout="constrained")
    losses, accuracy = figure.subplots(1, 2)
    steps = [record.step for record in history]
    losses.plot(steps[1:], [record.loss or 0 for record in history[1:]], ".-", label="training")
    losses.plot(steps, [record.held_out_loss for record in history], ".-", label="held out")
    accuracy.plot(steps, [100 * record.held_out_within_45 for record in history], ".-", label="within 45°")
    accuracy.plot(steps, [100 * record.held_out_within_5 for record in history], ".-", label="within 5°")
    for axes, title in ((losses, "loss"), (accuracy, "held-out answers, %")):
        axes.set(title=title, xlabel="step")
        axes.legend()
    figure.savefig(path, dpi=110)
