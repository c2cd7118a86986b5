"""The conversation and the buttons. Text from a user or a model reaches the page only through `as_html`."""

import io
import time
from collections import deque
from collections.abc import Iterable
from html import escape

import numpy as np
import viser
from PIL import Image

from sofar_agent.app.chat.lines import Line
from sofar_agent.app.chat.session import Session
from sofar_agent.app.consent import Consent
from sofar_agent.memory.run_log import Picture

WIDTH_PX, WINDOW_PX, PICTURE_PX = 400, 240, 720
SHOWN_LINES = 300
ARMING_S = 0.7
"""Approve is dead for this long, so that a second click meant for one plan does not land on the next."""
STYLES = {
    "you": "background:#e7f1ff;margin:.6em 0 .2em 3em;padding:.35em .6em;border-radius:.5em",
    "good": "background:#e6f7ec;margin:.2em 2em .2em 0;padding:.35em .6em;border-radius:.5em",
    "bad": "background:#fdeaea;margin:.2em 2em .2em 0;padding:.35em .6em;border-radius:.5em",
    "question": "background:#fff4d6;margin:.2em 0;padding:.35em .6em;border-radius:.5em",
    "notice": "color:#444;margin:.3em 0",
    "detail": "color:#6b7280;font-size:.85em",
}
BLOCK = "padding:0 .75em .5em;font-size:.85em;white-space:pre-wrap;overflow-wrap:anywhere"
# A reversed column stays scrolled to its end, with no script.
SCROLLING = "height:max(8em,100vh - 23em);overflow-y:auto;display:flex;flex-direction:column-reverse"


def as_html(lines: Iterable[Line], style: str = "") -> str:
    blocks = "".join(
        f'<div class="{line.kind}" style="{STYLES[line.kind]}">{escape(_printable(line.text))}</div>'
        for line in lines
    )
    return f'<div style="{BLOCK};{style}"><div>{blocks}</div></div>'


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


class Panel:
    def __init__(self, gui: viser.GuiApi, session: Session) -> None:
        self._gui, self._session = gui, session
        self._lines: deque[Line] = deque(maxlen=SHOWN_LINES)
        self._asking: _Asking | None = None
        gui.configure_theme(show_logo=False, show_share_button=False)
        gui.main_panel.dock_right()
        gui.main_panel.set_width(WIDTH_PX)
        # Stop comes first, so that nothing can push it from its place.
        gui.add_button("Stop", color="red", order=0).on_click(lambda _: session.stop())
        self._reset = gui.add_button("Reset", color="gray", order=1)
        self._reset.on_click(lambda _: session.reset())
        self._status, self._transcript = gui.add_html("", order=2), gui.add_html("", order=3)
        # A form would not do: the page drops the last keystrokes when Enter follows them closely.
        self._message = gui.add_text("Message", "", multiline=True, order=7)
        self._message.on_update(self._typed)
        self._send = gui.add_button("Send", order=8)
        self._send.on_click(self._submit)
        # In a window of its own, so that the panel with Stop never has to scroll.
        self._window = gui.add_panel(visible=False)
        with self._window.add_tab("Last picture"):
            self._picture = gui.add_image(np.zeros((1, 1, 3), np.uint8), format="jpeg")
        self._window.float(x=-10, y=10, width=WINDOW_PX)
        session.on_line.append(self._add)

    def show_picture(self, picture: Picture) -> None:
        image = Image.open(io.BytesIO(picture.jpeg))
        image.thumbnail((PICTURE_PX, PICTURE_PX))
        self._picture.image, self._window.visible = np.asarray(image), True
        self._picture.label = _printable(picture.caption)

    def update(self) -> None:
        """Call it often, from one thread. viser sends only what has changed."""
        session, consent = self._session, self._session.consent
        busy, stopped = session.busy, session.agent.stopped
        if self._asking is not None and self._asking.consent is not consent:
            self._asking.remove()
            self._asking = None
        if consent is not None:
            self._asking = self._asking or _Asking(self._gui, consent)
            self._asking.arm()
        state = "Stopped" if stopped else "Waiting for you" if consent else "Working" if busy else "Ready"
        facts = [state, f"planner: {session.agent.planner}"]
        if any((tokens := session.tokens).values()):
            facts.append("tokens: {input} in, {output} out".format(**tokens))
        self._status.content = as_html([Line("bad" if stopped else "notice", " · ".join(facts))])
        self._transcript.content = as_html(self._lines.copy(), SCROLLING)
        self._reset.disabled = busy or not stopped
        self._message.visible = self._send.visible = consent is None

    def _add(self, line: Line) -> None:
        self._lines.append(line)

    # These two are coroutines so that viser runs them in the order of the page's messages.
    async def _typed(self, event: viser.GuiEvent) -> None:
        if self._message.value.endswith("\n"):
            await self._submit(event)

    async def _submit(self, _: viser.GuiEvent) -> None:
        text, self._message.value = self._message.value, ""  # type: ignore[misc]
        self._session.submit(" ".join(text.split()))


class _Asking:
    """Each plan has buttons of its own, so a click that arrives late finds nothing to press."""

    def __init__(self, gui: viser.GuiApi, consent: Consent) -> None:
        self.consent, self._since_s = consent, time.monotonic()
        self._question = gui.add_html(as_html([Line("question", consent.question)]), order=4)
        self._approve = gui.add_button("Approve", color="green", disabled=True, order=5)
        self._approve.on_click(lambda _: consent.answer(True))
        self._reject = gui.add_button("Reject", color="orange", order=6)
        self._reject.on_click(lambda _: consent.answer(False))

    def arm(self) -> None:
        self._approve.disabled = time.monotonic() < self._since_s + ARMING_S

    def remove(self) -> None:
        for handle in (self._question, self._approve, self._reject):
            handle.remove()
