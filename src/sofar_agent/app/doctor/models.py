"""Whether each local model that the settings call for is on this machine, or can be fetched."""

from collections.abc import Iterator
from pathlib import Path

from sofar_agent.agent.settings import Settings
from sofar_agent.app.doctor.finding import Finding, tried
from sofar_agent.errors import InputError
from sofar_agent.perception.models.hub import stored_folder

HUB_S = 10.0
DETECTOR_MODELS = {
    "siglip": "naming_model",
    "smolvlm": "reading_model",
    "florence": "florence_model",
    "dino": "dino_model",
}
OCCASIONAL = {
    "patch_model": "for directions that shape leaves in doubt",
    "sam_model": "for photos and objects that touch",
    "text_encoder": "for direction words that are new to the orientation model",
}


def check_models(settings: Settings) -> Iterator[Finding]:
    from sofar_agent.agent.wiring import detector_name

    detector = detector_name(settings, has_vlm=settings.uses_vlm)
    needed = [*filter(None, [DETECTOR_MODELS.get(detector), settings.depth_model and "depth_model"])]
    for name in dict.fromkeys([*needed, *["patch_model"] * settings.read_print, "sam_model", "text_encoder"]):
        yield _check(name, getattr(settings, name), None if name in needed else OCCASIONAL[name])
    yield _orientation(settings)


def _check(name: str, source: str, occasion: str | None) -> Finding:
    setting, path = f"SOFAR_{name.upper()}", Path(source).expanduser()
    try:
        if (name == "sam_model" and path.is_file()) or stored_folder(source, setting) is not None:
            return Finding(name, "ok", f"{source} is on this machine.")
    except InputError as error:
        return Finding(name, "failed", str(error), f"Point {setting} at a whole model, or unset it.")
    if path.is_absolute() or Path(path.parts[0] if path.parts else ".").exists():
        return Finding(name, "failed", f"There is no model at {source}.", f"Correct {setting}, or unset it.")
    if (fault := _hub_fault(source)) is None:
        fix = f"It is fetched on first use. To fetch it now: hf download {source}"
        return Finding(name, "warning", f"{source} is not downloaded yet. The hub has it.", fix)
    return Finding(
        name,
        "warning" if occasion else "failed",
        f"{source} is not on this machine, and cannot be fetched ({fault})."
        + (f" It is needed only {occasion}." if occasion else ""),
        f"Check the name and the connection to huggingface.co, or fetch it elsewhere and set {setting} to "
        "its folder.",
    )


def _hub_fault(source: str) -> str | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(source, "config.json"), timeout=HUB_S)
    except Exception as error:  # The hub client raises its HTTP library's errors as well as its own.
        return type(error).__name__
    return None


def _orientation(settings: Settings) -> Finding:
    from sofar_agent.agent import builtins
    from sofar_agent.agent.wiring import orientation_name

    name, source = orientation_name(settings), settings.checkpoint
    if name not in ("shipped", "pointso"):
        return Finding("orientation", "skipped", f"The plugin {name} brings its own model.")
    if source is not None and not Path(source).expanduser().is_file():
        detail = f"{source} is no file here, so it is taken for a hub name and was not tried."
        return Finding("orientation", "warning", detail, "Try it with `sofar orient`, or give a file's path.")

    def load() -> str:
        getattr(builtins, name)(settings)
        return f"{source or 'The shipped model'} loads."

    return tried("orientation", load, "Reinstall sofar-agent, or check --checkpoint.")
