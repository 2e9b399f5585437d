"""Line editing on a terminal, with a live line that shows how the answer will be read."""

import asyncio
from collections import deque
from collections.abc import Callable

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import ColorDepth, create_output

from backprop_tutor.terminal.console import console, safe

_GREY = "#808080"
_SECONDS_FOR_KEYS = 0.002


class LineEditor:
    def __init__(self, chores: deque[Callable[[], object]]) -> None:
        self._chores = chores
        self._lead = ""
        self._status: Callable[[str], str] = str
        self._buffer = Buffer(multiline=False, history=InMemoryHistory())
        entry = BufferControl(
            self._buffer, input_processors=[BeforeInput(lambda: self._lead, "bold")]
        )
        status = FormattedTextControl(lambda: safe(self._status(self._buffer.text)), _GREY)
        output = create_output()
        # Asking the terminal where its cursor is would hold up a slow connection for nothing.
        output.enable_cpr = False  # type: ignore[attr-defined]
        windows = [
            Window(entry, wrap_lines=True, dont_extend_height=True),
            Window(status, height=1),
        ]
        self._app: Application[str] = Application(
            Layout(HSplit(windows)),
            key_bindings=self._keys(),
            erase_when_done=True,
            color_depth=ColorDepth.MONOCHROME if console().no_color else None,
            output=output,
        )

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("enter")
        def _accept(event: KeyPressEvent) -> None:
            self._buffer.append_to_history()
            event.app.exit(result=self._buffer.text)

        @keys.add("escape", "enter")
        def _new_line(event: KeyPressEvent) -> None:
            self._buffer.insert_text("\n")

        @keys.add("c-c")
        @keys.add("<sigint>")
        def _interrupt(event: KeyPressEvent) -> None:
            event.app.exit(exception=KeyboardInterrupt)

        @keys.add("c-d")
        def _delete_or_leave(event: KeyPressEvent) -> None:
            if self._buffer.text:
                self._buffer.delete()
            else:
                event.app.exit(exception=EOFError)

        @keys.add("c-z")
        def _suspend(event: KeyPressEvent) -> None:
            event.app.suspend_to_background()

        return keys

    async def _do_chores(self) -> None:
        while self._chores:
            await asyncio.sleep(_SECONDS_FOR_KEYS)
            if not self._app.is_done:
                self._chores.popleft()()

    def read(self, lead: str, status: Callable[[str], str], seconds: float | None = None) -> str:
        """`status` turns the text so far into the line beneath. May raise TimeoutError."""

        def start() -> None:
            self._app.create_background_task(self._do_chores())
            if seconds is not None:
                asyncio.get_running_loop().call_later(seconds, time_is_up)

        def time_is_up() -> None:
            if self._app.is_running and not self._app.is_done:
                self._app.exit(exception=TimeoutError)

        self._lead, self._status = lead, status
        self._buffer.reset()
        self._app.refresh_interval = None if seconds is None else 1
        return self._app.run(pre_run=start)
