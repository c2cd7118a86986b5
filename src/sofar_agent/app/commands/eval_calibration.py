"""`sofar eval calibration`: the true error of `sofar calibrate --auto`, in simulation."""

from math import degrees
from typing import Annotated

import typer

from sofar_agent.app.eval_flags import Episodes
from sofar_agent.app.output import JsonFlag, reporting, say
from sofar_agent.errors import InputError


def command(
    episodes: Episodes = 20,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the cameras' poses and the noise.")] = 0,
    noise: Annotated[float, typer.Option(help="Scales every kind of noise. 0 is none.")] = 1.0,
    as_json: JsonFlag = False,
) -> None:
    """Calibrate wrist and fixed cameras at random poses. Success is within 3 mm and 0.5° of the truth."""
    with reporting(as_json) as fields:
        from sofar_agent.evals.benchmarks.calibration import run_episode, summarise

        if not 0 <= noise <= 20:
            raise InputError("--noise must be between 0 and 20.")
        records = []
        for index in range(episodes):
            records.append(record := run_episode(seed, index, noise))
            outcome = record.get("message") or (
                f"{_size(record['true_error_m'], record['true_error_rad'])} out in {record['views']} views; "
                f"it reported {_size(record['error_m'], record['error_rad'])}"
            )
            say(
                f"{index + 1:>4}/{episodes}  {record['arm']:<5} {record['mount']}  {outcome}",
                None if record["success"] else "red",
            )
        metrics = summarise(records)
        for name, track in metrics["tracks"].items():
            sizes = [
                f"; {kind} {_size(track[f'{kind}_true_error_m'], track[f'{kind}_true_error_rad'])}"
                for kind in ("median", "max")
                if f"{kind}_true_error_m" in track
            ]
            say(f"{name:>12}  {track['successes']} of {track['episodes']}{''.join(sizes)}")
        fields.update(metrics=metrics, episodes=records, settings={"seed": seed, "noise": noise})


def _size(length_m: float, angle_rad: float) -> str:
    return f"{1000 * length_m:.1f} mm, {degrees(angle_rad):.2f}°"
