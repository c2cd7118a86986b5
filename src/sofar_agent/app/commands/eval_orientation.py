"""`sofar eval orientation`: the paper's Tables 2 and 3, with how honest the confidence is."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sofar_agent.app.commands.orient import CheckpointFlag, load_model
from sofar_agent.app.commands.progress import progress_bar
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say
from sofar_agent.errors import InputError, unknown_name

if TYPE_CHECKING:
    from sofar_agent.evals.datasets.labelled import Source

COLUMNS = {
    "within_45": "45°",
    "within_30": "30°",
    "within_15": "15°",
    "within_5": "5°",
    "sure": "sure",
    "sure_and_within_45": "sure,45°",
    "sure_and_within_5": "sure,5°",
    "sure_and_wrong": "sure,wrong",
    "right_when_sure": "precision",
}


def command(
    episodes: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, help="Objects in all, taken in turn. By default, each once."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    objects: Annotated[
        Path | None, typer.Option(help="Labelled meshes, or OrienText300K's layout. By default, generated.")
    ] = None,
    family: Annotated[list[str] | None, typer.Option(help="Only this generated family. Repeatable.")] = None,
    left_out_of: Annotated[
        str | None, typer.Option(metavar="RECIPE", help="Only the families that this recipe never sees.")
    ] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(help="Only clean, rotate, 'single view', jitter, all or table. Repeatable."),
    ] = None,
    names: Annotated[bool, typer.Option(help="Tell the model each object's name.")] = True,
    wording: Annotated[
        bool, typer.Option(help="Also ask new paraphrases, and parts that are absent.")
    ] = False,
    speed: Annotated[
        bool, typer.Option("--speed", help="Time four phrases about one object instead.")
    ] = False,
    checkpoint: CheckpointFlag = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure an orientation model's accuracy, confidence or speed."""
    with reporting(as_json) as result:
        import numpy as np

        from sofar_agent.evals.benchmarks.orientation.accuracy import WORDING_CONDITION, ask_about, metrics
        from sofar_agent.evals.datasets.corruptions import CONDITIONS

        conditions = list(
            dict.fromkeys([*(condition or CONDITIONS), *([WORDING_CONDITION] if wording else [])])
        )
        for name in set(conditions) - set(CONDITIONS):
            raise InputError(unknown_name("condition", name, CONDITIONS))
        families = [*(family or ()), *(_left_out(left_out_of) if left_out_of else ())]
        source = _source(objects, families, episodes, seed)
        model = load_model(checkpoint, device)
        count = episodes or len(source)
        result["settings"] = {"checkpoint": checkpoint, "objects": objects and str(objects), "seed": seed}
        result["settings"] |= {"episodes": count, "conditions": conditions, "names": names}
        if speed:
            from sofar_agent.evals.benchmarks.orientation.speed import measure_speed

            result.update(metrics=measure_speed(model), episodes=[])
            say(
                "\n".join(f"{key.replace('_', ' ')}: {value:.3g}" for key, value in result["metrics"].items())
            )
            return
        answers, result["episodes"] = [], []
        with progress_bar("Objects") as show:
            for index in range(count):
                item, rng = source[index % len(source)], np.random.default_rng([seed, index])
                found = list(ask_about(model, item, conditions, rng, named=names, wording=wording))
                answers += found
                result["episodes"].append(
                    {"name": item.name, "answers": [asdict(answer) for answer in found]}
                )
                show(index + 1, count)
        result["metrics"] = metrics(answers)
        say(_report(result["metrics"]))


def _left_out(recipe: str) -> tuple[str, ...]:
    from sofar_agent.training.orientation.config import load_recipe

    families = load_recipe(recipe).leave_out
    if not families:
        raise InputError(f"The recipe {recipe} has no `leave_out` families. The recipe left-out has.")
    return families


def _source(objects: Path | None, families: list[str], episodes: int | None, seed: int) -> "Source":
    from sofar_agent.evals.datasets.labelled import FIRST_EVALUATION_SEED, SEEDS_PER_SET, Generated, Meshes
    from sofar_agent.evals.datasets.object_folder import read_object_folder
    from sofar_agent.evals.datasets.orientext import OrienText, is_orientext
    from sofar_agent.sim.generators import KINDS

    if objects is None:
        first_seed = FIRST_EVALUATION_SEED + seed * SEEDS_PER_SET
        return Generated(episodes or len(families or KINDS), first_seed, families or KINDS)
    if families:
        raise InputError(
            "--family and --left-out-of choose among the generators, so cannot go with --objects."
        )
    if is_orientext(objects):
        return OrienText(objects, "test")
    entries = [entry for entry in read_object_folder(objects) if entry.directions]
    if not entries:
        raise InputError(f"No object in {objects} has `directions`. Label at least one.")
    return Meshes(entries, episodes or len(entries))


def _report(metrics: dict[str, Any]) -> str:
    lines = [
        "Per cent of answers within each angle. Every corrupted cloud is also randomly rotated.",
        f"{'condition':<13}{'families':<10}{'answers':>7}"
        + "".join(f"{title:>11}" for title in COLUMNS.values()),
    ]
    for condition, groups in metrics["conditions"].items():
        # With one kind of family, "all" would only repeat it.
        shown = {group: row for group, row in groups.items() if group != "all" or len(groups) != 2}
        lines += [_line(condition, group, row) for group, row in shown.items()]
    lines += [_line("paraphrases", wording, row) for wording, row in metrics.get("paraphrases", {}).items()]
    overall = metrics["overall"]
    lines.append("Precision is the share of sure answers that are within 45°.")
    lines.append(f"{overall['sure_with_false_equivalent']:.1%} are sure and list a wrong equivalent.")
    lines.append(f"Confidence differs from accuracy by {overall['calibration_error']:.1%} on average.")
    if absent := metrics.get("absent_parts"):
        lines.append(f"Of {absent['answers']} answers about an absent part, {absent['sure']:.1%} are sure.")
    return "\n".join(lines)


def _line(condition: str, group: str, row: dict[str, Any]) -> str:
    cells = ("-" if row[key] is None else f"{100 * row[key]:.1f}" for key in COLUMNS)
    return f"{condition:<13}{group:<10}{row['answers']:>7}" + "".join(f"{cell:>11}" for cell in cells)
