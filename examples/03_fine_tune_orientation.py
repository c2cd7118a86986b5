"""Teach the orientation model an object and words of your own.

    pip install -e '.[train]'
    python examples/03_fine_tune_orientation.py [FOLDER]

It takes about a minute on one core. To use your own meshes, replace `write_object_folder`.
"""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import trimesh

SOFAR = Path(sysconfig.get_path("scripts")) / "sofar"
DIRECTIONS = {"thin edge": [[1, 0, 0]], "thick end": [[-1, 0, 0]], "bottom": [[0, 0, -1]], "top": [[0, 0, 1]]}


def sofar(*arguments: object) -> dict:
    finished = subprocess.run([SOFAR, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True)
    return json.loads(finished.stdout)


def door_stop(length_m: float, height_m: float) -> trimesh.Trimesh:
    outline = [(0, 0), (length_m, 0), (length_m, 0.003), (0.2 * length_m, height_m), (0, height_m)]
    return trimesh.convex.convex_hull([(x, y, z) for x, z in outline for y in (-0.02, 0.02)])


def write_object_folder(folder: Path) -> None:
    """A folder of meshes, and an objects.json that gives each a name and directions in its own frame."""
    folder.mkdir(parents=True, exist_ok=True)
    listing = {}
    for key, size in {"short": (0.08, 0.035), "long": (0.14, 0.03), "tall": (0.12, 0.05)}.items():
        door_stop(*size).export(folder / f"{key}.stl")
        listing[key] = {"mesh": f"{key}.stl", "name": "door stop", "directions": DIRECTIONS}
    (folder / "objects.json").write_text(json.dumps(listing, indent=1))


def main(folder: Path) -> None:
    write_object_folder(folder / "objects")
    sofar("data", "orientation", "--objects", folder / "objects", "--count", 40, "--out", folder / "mine")
    # Generated objects keep the model from forgetting other families. Use thousands for real work.
    sofar("data", "orientation", "--count", 100, "--views", 2, "--out", folder / "generated")
    run = sofar(
        *("train", "orientation", "--config", "finetune", "--set", "epochs=12", "--out", folder / "run"),
        *("--data", folder / "mine", "--data", folder / "generated"),
    )

    door_stop(0.1, 0.04).export(folder / "new.stl")
    question = ("orient", folder / "new.stl", "thin edge", "--name", "door stop")
    answer = sofar(*question, "--checkpoint", run["checkpoint"])["directions"]["thin edge"]
    print(f"The thin edge of a new door stop points along {[round(v, 2) for v in answer['vector']]}.")
    print(f"Confidence: {answer['confidence']:.2f}. For the robot, set SOFAR_CHECKPOINT={run['checkpoint']}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/door-stop"))
