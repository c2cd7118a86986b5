"""A gripper's URDF, whose fingers swing on parallelograms as a Robotiq's do."""


def _link(name, size, at):
    return (
        f'<link name="{name}"><collision><origin xyz="{at}"/><geometry><box size="{size}"/></geometry>'
        '</collision><inertial><mass value="0.05"/></inertial></link>'
    )


def _hinge(name, parent, at, axis, extra):
    return (
        f'<joint name="{name}" type="revolute"><parent link="{parent}"/><child link="{name}"/>'
        f'<origin xyz="{at}"/><axis xyz="{axis} 0 0"/>{extra}</joint>'
    )


def gripper_links(parent, rpy="0 0 0"):
    """Its knuckles are 6 cm long and swing out by 0.8 rad, so it opens by 86 mm and draws back by 18."""
    text = _link("palm", "0.05 0.07 0.07", "0 0 0.035")
    text += (
        f'<joint name="mount" type="fixed"><parent link="{parent}"/><child link="palm"/>'
        f'<origin rpy="{rpy}"/></joint>'
    )
    for name, side in (("left", 1), ("right", -1)):
        drive = '<limit lower="0" upper="0.8"/>' + '<mimic joint="left_knuckle"/>' * (side < 0)
        text += _link(f"{name}_knuckle", "0.02 0.008 0.06", "0 0 0.03")
        text += _hinge(f"{name}_knuckle", "palm", f"0 {0.015 * side} 0.07", -side, drive)
        text += _link(f"{name}_tip", "0.02 0.015 0.05", f"0 {-0.0075 * side} 0.025")
        follow = f'<mimic joint="{name}_knuckle" multiplier="-1"/>'
        text += _hinge(f"{name}_tip", f"{name}_knuckle", "0 0 0.06", -side, follow)
    return text


def gripper_urdf(rpy="0 0 0"):
    return f'<robot name="gripper"><link name="plate"/>{gripper_links("plate", rpy)}</robot>'
