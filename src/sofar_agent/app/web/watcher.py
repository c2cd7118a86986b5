"""`Watcher`: keeps the page's camera, objects and plan up to date, each from the thread that may read it."""

import io
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Self
from weakref import WeakKeyDictionary

from PIL import Image

from sofar_agent.app.chat.session import Session
from sofar_agent.app.inside import engine_of
from sofar_agent.app.web.board import Board, jpeg_address
from sofar_agent.app.web.camera import STILL_PX, CameraFeed
from sofar_agent.app.web.pace import Pace
from sofar_agent.app.web.scene import SceneView
from sofar_agent.app.web.suggestions import suggest
from sofar_agent.control.gate import Motion
from sofar_agent.errors import SofarError
from sofar_agent.memory.run_log import Event
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.identifying import LIKELY, identify
from sofar_agent.scene.observer import viewer_camera


class Watcher:
    """Posts `poses`, `picture` and `suggestions` itself.

    It ignores a device that has failed, as that must end a turn through the tool that uses it.
    """

    def __init__(self, board: Board, session: Session) -> None:
        self._board, self._session = board, session
        self._engine = engine = engine_of(session.agent)
        self._cell, robot = engine.cell, engine.cell.robot
        camera = robot.cameras[viewer_camera(robot.cameras, engine.settings.viewer)]
        self.view = SceneView(board, self._cell)
        self._feed = CameraFeed(board, camera, self.view.poses)
        self._is_real = robot.simulation is None and not self._cell.scene.proposer.is_picture
        # A carried camera is located by code that the motion also uses, so it films only at rest.
        self._films_apart = self._is_real and camera.camera_to_tcp is None and robot.base is None
        self._is_over = threading.Event()
        self._filming = threading.Thread(target=self._feed.run_until, args=(self._is_over,), daemon=True)
        self._guesses = WeakKeyDictionary[Track, str]()
        self._is_stale, self._shows_look = True, False
        self._chore: Future[None] | None = None

    def __enter__(self) -> Self:
        robot = self._cell.robot
        self.view.first_look()
        self._feed.show()
        self._engine.on_event.append(self._hear)
        self._cell.gate.on_plan.append(self._show_plan)
        if robot.simulation is not None:
            robot.simulation.on_step += [self.view.feel_hand, self._feed.show_if_due, Pace(robot.clock)]
        if self._films_apart:
            self._filming.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        if self._films_apart:
            self._filming.join()

    def update(self) -> None:
        """Call it often, from one thread."""
        with suppress(SofarError):
            self._board.post("poses", self.view.poses())
        if self._chore is not None and self._chore.done():
            chore, self._chore = self._chore, None
            with suppress(SofarError):
                chore.result()
        if self._chore is not None or self._session.busy:
            return
        if self._is_stale:
            self._is_stale, self._chore = False, self._session.between_turns(self._take_stock)
        elif self._is_real and not self._films_apart and self._feed.is_due:
            self._chore = self._session.between_turns(self._feed.show_if_due)

    def point_at(self, key: int) -> str:
        """Note that the person means an object, from any thread. Returns the words for it.

        They chose it under the name that the page guessed, so from now on the robot calls it that too.
        """

        def take_name() -> None:
            if (track := self._cell.scene.objects.get(key)) is not None:
                track.name = track.name or self._guesses.get(track)

        if not (self._session.busy or self._session.over):
            self._session.between_turns(take_name)
        labels = self.view.labels
        is_unique = list(labels.values()).count(labels.get(key, "")) == 1
        return f"the {labels[key]}" if is_unique else f"object {key}"

    def _hear(self, event: Event) -> None:
        self._is_stale = True
        if event.finished and event.pictures:
            picture = self._cell.log.pictures[event.pictures[-1]]
            image = jpeg_address(Image.open(io.BytesIO(picture.jpeg)), STILL_PX)
            self._board.post("picture", {"image": image, "caption": picture.caption})
        ends_call = event.kind == "tool" and event.finished and event.depth == 0
        if ends_call or (self._shows_look and event.kind != "plan"):
            self._show_plan(None)
        with suppress(SofarError):
            self.view.refresh(self._guesses)
        if ends_call and not self._films_apart:
            self._feed.show_if_due()

    def _show_plan(self, motion: Motion | None) -> None:
        self._shows_look = motion is not None and (motion.kind, motion.body) == ("look", "arm")
        with suppress(SofarError):
            self.view.show_plan(motion)
            if motion is not None:
                self.view.refresh(self._guesses)
        if motion is not None and self._session.agent.needs_approval and not self._films_apart:
            self._feed.show()

    def _take_stock(self) -> None:
        """Show how a turn has left things, with a name for each object, and suggest what to ask."""
        self._show_plan(None)
        self.view.refresh(self._guesses)
        if not self._films_apart:
            self._feed.show()
        self._suggest()
        # The rest may have to load models, so the picture is on the page by now.
        if self._cell.scene.proposer.is_picture:
            self._cell.observer.look_if_new()
            self.view.refresh(self._guesses)
        self._guess_names()
        self.view.refresh(self._guesses)
        self._suggest()

    def _guess_names(self) -> None:
        scene, detector = self._cell.scene, self._cell.perceiver.detector
        for track in scene.objects.values():
            if track.name is None and track not in self._guesses:
                name, chance = identify(scene, detector, track)
                if chance >= LIKELY:
                    self._guesses[track] = name

    def _suggest(self) -> None:
        scene, walks = self._cell.scene, self._cell.robot.only_walks
        shapes = {key: track.body.shape for key, track in scene.objects.items()}
        tracks = scene.objects.values()
        names = {track.id: name for track in tracks if (name := track.name or self._guesses.get(track))}
        self._board.post(
            "suggestions", suggest(shapes, names, moves=scene.has_lengths and not walks, walks=walks)
        )
