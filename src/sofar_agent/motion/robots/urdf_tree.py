"""Finding the arm in a whole robot's URDF, by the shape of its tree alone."""

from pathlib import Path

from sofar_agent.errors import InputError
from sofar_agent.motion.robots import urdf

USUAL_FLANGE = "tool0"
"""ROS-Industrial's name for it, whose z points out of the arm."""


class UrdfTree:
    def __init__(self, path: Path) -> None:
        self.path, self._file = path, urdf.Urdf(path, urdf.parse(path))
        self._joints = {urdf.ends_of(joint)[1]: joint for joint in self._file.joints}
        """By their child links."""
        roots = [link for link in self._file.links if link not in self._joints]
        if len(roots) != 1:
            raise InputError(f"{path} has {len(roots)} links without a parent, and must have one. Mend it.")
        self.root = roots[0]

    def trunk(self) -> list[str]:
        """The moving joints from the root to where the tree first forks, as at a gripper's fingers."""
        link = self.root
        while len(branches := [child for child in self._children(link) if self._leads_to_motion(child)]) == 1:
            link = branches[0]
        return self.moving_joints_above(link)

    def last_link(self, joints: list[str]) -> str:
        """The child of whichever of some joints is furthest from the root."""
        links = [link for link, joint in self._joints.items() if joint.get("name") in joints]
        if not links or len(links) != len(joints):
            raise InputError(f"{self.path} does not have the arm's joints ({', '.join(joints) or 'none'}).")
        return max(links, key=lambda link: len(self._lineage(link)))

    def moving_joints_above(self, link: str) -> list[str]:
        """From the root down."""
        return [self._joints[name].get("name", "") for name in self._lineage(link)[::-1] if self._moves(name)]

    def flange(self, last_link: str) -> str:
        """The last of the bare frames that are fixed to an arm's last link, on the way to its gripper."""
        flange = last_link
        while True:
            children = self._children(flange)
            onward = [child for child in children if self._leads_to_motion(child)] or [
                child for child in children if USUAL_FLANGE in self._subtree(child)
            ]
            bare = [child for child in onward or children if self._is_frame(child)]
            if flange == USUAL_FLANGE or len(bare) != 1:
                return flange
            flange = bare[0]

    def _children(self, link: str) -> list[str]:
        return [child for child, joint in self._joints.items() if urdf.ends_of(joint)[0] == link]

    def _lineage(self, link: str) -> list[str]:
        """A link and those above it, but for the root."""
        lineage: list[str] = []
        while link in self._joints and link not in lineage:
            lineage.append(link)
            link = urdf.ends_of(self._joints[link])[0]
        return lineage

    def _subtree(self, link: str) -> list[str]:
        return [other for other in self._joints if link in self._lineage(other)]

    def _moves(self, link: str) -> bool:
        return self._joints[link].get("type") != "fixed"

    def _leads_to_motion(self, link: str) -> bool:
        return any(map(self._moves, self._subtree(link)))

    def _is_frame(self, link: str) -> bool:
        """Whether it is fixed, and either has no shape or is the usual flange."""
        element = self._file.links.get(link)
        is_bare = element is not None and element.find("visual") is None and element.find("collision") is None
        return not self._moves(link) and (is_bare or link == USUAL_FLANGE)
