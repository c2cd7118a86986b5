"""Open6DOR's rotation labels as semantic directions. The readings are model-written."""

from sofar_agent.evals.benchmarks.open6dor.configs import Config

Directions = tuple[tuple[str, str], ...]

UPRIGHT: Directions = (("top", "up"),)
_GROUPS: dict[Directions, str] = {
    UPRIGHT: "upright upright_textual tape_measure_upright",
    (("top", "down"),): "upside_down upside_down_textual",
    (("top", "horizontal"),): "sideways sideways_textual roll_sideways",
    (("largest face", "up"),): "lying_flat",
    (("handle", "left"),): "handle_left",
    (("handle", "right"),): "handle_right handle_right_jaw_left",
    (("cap", "left"),): "cap_left_bottom_right",
    (("cap", "right"),): "cap_right_bottom_left cap_right",
    (("tines", "right"),): "prong_right",
    (("blade", "right"),): "blade_right",
    (("blades", "right"),): "blades_right",
    (("head", "right"),): "scoop_right bulb_right_handle_left",
    (("tip", "right"),): "tip_right ballpoint_right",
    (("plug", "right"),): "plug_right",
    (("buttons", "up"),): "remote_control_forth",
    (("head", "front"),): "lighter_forth",
    (*UPRIGHT, ("spout", "right")): "spout_right",
    (*UPRIGHT, ("lens", "front")): "upright_lens_forth",
    (*UPRIGHT, ("front", "left")): "toy_left",
    (*UPRIGHT, ("front", "right")): "toy_right",
    (*UPRIGHT, ("front", "front")): "cap_forth",
}
LABELS = {label: directions for directions, labels in _GROUPS.items() for label in labels.split()}
VESSELS = ("mug", "pitcher base", "mixer")
"""Their handle labels also ask for a pose that "accords with commonsense", which is upright."""


def directions_of(config: Config) -> Directions | None:
    """None for a label that has no reading."""
    if not config.rot_tag_detail:
        return ()
    directions = LABELS.get(config.rot_tag_detail)
    if directions and directions[0][0] == "handle" and config.selected_obj_names[-1] in VESSELS:
        return (*UPRIGHT, *directions)
    return directions
