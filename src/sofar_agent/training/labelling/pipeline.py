"""Taking each mesh through rendering, the filter and pairing, many at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress

from sofar_agent.errors import EndpointError, StoppedError
from sofar_agent.evals.datasets.orientext import write_cloud
from sofar_agent.files import drafted
from sofar_agent.training.labelling.asking import Asker
from sofar_agent.training.labelling.journal import Journal, Seen
from sofar_agent.training.labelling.meshes import MeshFile
from sofar_agent.training.labelling.renderers import Renderer

MAX_UNANSWERED_IN_A_ROW = 10
"""Past this the model is at fault and not the meshes, and going on would only spend money."""


class Labelling:
    """One run. All that it learns goes into the journal."""

    def __init__(self, journal: Journal, renderer: Renderer, asker: Asker) -> None:
        self._journal, self._renderer, self._asker = journal, renderer, asker
        self._lock = threading.Lock()
        self._claimed: set[str] = set()
        self._done = self._unanswered_in_a_row = 0

    def run(self, meshes: Sequence[MeshFile], progress: Callable[[int, int], None]) -> None:
        """After an error or Ctrl-C no request starts, and those under way are waited for and stored."""
        waiting, stop = iter(meshes), self._asker.stop

        def lane() -> None:
            with suppress(StoppedError):
                while not stop.is_set():
                    with self._lock:
                        mesh = next(waiting, None)
                    if mesh is None:
                        return
                    self._label(mesh)
                    with self._lock:
                        self._done += 1
                        progress(self._done, len(meshes))

        count = self._renderer.at_once + self._asker.limit.at_once
        with ThreadPoolExecutor(count) as pool:
            try:
                lanes = [pool.submit(lane) for _ in range(count)]
                wait(lanes, return_when=FIRST_EXCEPTION)
            finally:
                stop.set()
        for finished in lanes:
            finished.result()

    def _label(self, mesh: MeshFile) -> None:
        journal = self._journal
        object_id = journal.id_of(mesh.stamp)
        if object_id is None or not journal.has_files(object_id):
            object_id = self._render(mesh)
        elif not self._claim(object_id):
            return
        if object_id is None or not journal.objects[object_id].next_step:
            return
        answered, progress = self._asker.settle(journal, object_id), journal.objects[object_id]
        if progress.is_filtered:
            journal.cloud(object_id).unlink(missing_ok=True)
        with self._lock:
            self._unanswered_in_a_row = 0 if answered else self._unanswered_in_a_row + 1
            if progress.unusable and self._unanswered_in_a_row >= MAX_UNANSWERED_IN_A_ROW:
                raise EndpointError(
                    f"{MAX_UNANSWERED_IN_A_ROW} meshes in a row got no usable answer, so check that the "
                    f"model takes pictures. The last reply: {progress.unusable.fault}"
                )

    def _render(self, mesh: MeshFile) -> str | None:
        """The object's id, unless the file is broken or another copy of it is being labelled."""
        journal, rendered = self._journal, self._renderer.render(mesh.path)
        if isinstance(rendered, str):
            journal.add(Seen(stamp=mesh.stamp, fault=rendered.replace(str(mesh.path), mesh.name)))
            return None
        object_id = journal.id_for(rendered.fingerprint, mesh.name)
        journal.add(Seen(stamp=mesh.stamp, id=object_id))
        if not self._claim(object_id):
            return None
        with drafted(journal.sheet(object_id)) as draft:
            draft.write_bytes(rendered.jpeg)
        if not journal.objects[object_id].is_filtered:
            write_cloud(journal.cloud(object_id), rendered.cloud)
        return object_id

    def _claim(self, object_id: str) -> bool:
        with self._lock:
            is_first = object_id not in self._claimed
            self._claimed.add(object_id)
        return is_first
