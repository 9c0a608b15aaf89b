"""A picture that follows its controls: quickly while they move, and sharply once they rest."""

import functools
import io
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import is_not
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from PIL import Image

from bandits.display import widgets
from bandits.display.canvas import Canvas
from bandits.display.controls import Control
from bandits.display.pictures import Picture, Size, picture_of, save_figure, sharp_pixels
from bandits.display.worker import Steps, Worker
from bandits.tracebacks import short_traceback

# In seconds.
_SENT = 0.05  # After a picture, by when the browser has it and the kernel is idle.
_REST = 0.4  # Without a move, before the picture is sharpened.
_PLAY = 15  # To play from end to end, with no step longer than _SLOWEST_STEP.
_SLOWEST_STEP = 0.5


class Live:
    """Controls above a picture. Show it as the last line of a cell, or drive it with `set`."""

    def __init__(self, canvas: Canvas, controls: Mapping[str, Control], caption: str) -> None:
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(f"{name}= needs a control, such as display.linear(1, 0, 2).")
        self.caption, self.canvas, self.columns = caption, canvas, canvas.columns
        self.numbers: Any = None
        """The numbers behind the picture."""
        self.screen = widgets.Screen(round(canvas.figure.bbox.width), canvas.columns)
        self.sliders: dict[str, widgets.Slider] = {}
        for name, control in controls.items():
            labelled = replace(control, label=control.label or name.replace("_", " "))
            self.sliders[name] = slider = widgets.Slider(labelled, self._moved, self._refused)
            if slider.play:
                slider.play.on_click(functools.partial(self._play_or_pause, slider))
        bar = widgets.box("controls", *(slider.box for slider in self.sliders.values()))
        self._page = widgets.page(bar, self.screen.box)
        self._worker = Worker(self._failed)
        self._shown = False
        self._painted: list[Control] | None = None  # The controls that the picture answers.
        shell: Any = get_ipython()
        self._shell = shell
        self._cell = getattr(self._shell, "parent_header", {}).get("metadata", {}).get("cellId")
        if self._cell:
            self._shell.events.register("pre_run_cell", self._close_if_run_again)
        self.set()

    @property
    def controls(self) -> dict[str, Control]:
        """Each control, with the values that it offers."""
        return {name: slider.control for name, slider in self.sliders.items()}

    @property
    def values(self) -> dict[str, Any]:
        """Where each control stands."""
        return {name: control.values[control.index] for name, control in self.controls.items()}

    @short_traceback
    def set(self, **values: Any) -> Any:
        """Move controls, wait for the finished picture, and return the numbers behind it."""
        if unknown := values.keys() - self.sliders.keys():
            raise TypeError(f"No control is called {min(unknown)}. Try: {', '.join(self.sliders)}.")
        moved = {name: self.controls[name].at(value) for name, value in values.items()}
        self._worker.cancel()
        for name, control in moved.items():
            self.sliders[name].show(control)
        self._painted, wanted = None, list(self.controls.values())
        try:
            self._finish(self.values)
            self._send(self.canvas.render())
        except BaseException as error:
            self._failed(error)
            raise
        self._painted = wanted
        if self._shown:
            self._moved()  # To sharpen it, and to follow any move made meanwhile.
        return self.numbers

    def snapshot(self, **values: Any) -> Picture:
        """Move controls as `set` does, and return the finished picture."""
        self.set(**values)
        return picture_of(sharp_pixels(self.canvas.figure), self.caption)

    def save(self, path: str | Path) -> None:
        """Write the finished picture to a file, such as .png, .pdf or .svg."""
        self.set()
        save_figure(self.canvas.figure, path)

    def close(self) -> None:
        """Stop any work, and free the widgets."""
        self._shown = False
        self._worker.cancel()
        self._stop()
        if self._cell:
            self._shell.events.unregister("pre_run_cell", self._close_if_run_again)
            self._cell = None
        widgets.close(self._page)

    def _finish(self, values: dict[str, Any]) -> None:
        """Do all the work for these values: set `numbers`, and paint the canvas."""
        raise NotImplementedError

    def _approach(self, values: dict[str, Any]) -> Steps:
        """The same after a move. Slow work should give way to the kernel as it goes."""
        yield from ()
        self._finish(values)

    def _stop(self) -> None:
        """Stop background work, if there is any."""

    def _send(self, picture: Image.Image) -> None:
        file = io.BytesIO()
        picture.save(file, "jpeg", quality=95, subsampling=0)  # Five times as quick as a PNG.
        self.screen.image.value = file.getvalue()
        self.screen.say("")

    def _moved(self) -> None:
        self._worker.start(self._follow())

    def _refused(self, reason: str) -> None:
        self.screen.say(reason, "stale" if self._behind() else "note")

    def _follow(self) -> Steps:
        yield from self._catch_up()
        yield from self._rest()

    def _behind(self) -> bool:
        return self._painted is None or any(map(is_not, self._painted, self.controls.values()))

    def _catch_up(self) -> Steps:
        if self._behind():
            self._painted, wanted = None, list(self.controls.values())
            yield from self._approach(self.values)
            self._send(self.canvas.render())
            self._painted = wanted

    def _rest(self) -> Steps:
        """Get ready for the next move, and if none comes, sharpen the picture."""
        if self._shown and self._worker.loop:
            yield _SENT
            self.canvas.prepare()
            yield _REST
        if self._shown:
            message = self.screen.message.value
            self._send(sharp_pixels(self.canvas.figure))
            self.screen.message.value = message

    def _play_or_pause(self, slider: widgets.Slider, button: Any) -> None:
        self._worker.start(self._play(slider) if button.description == "Play" else self._follow())

    def _play(self, slider: widgets.Slider) -> Steps:
        """Show every step from here to the end, or from the start if this is the end."""
        assert slider.play is not None
        steps = len(slider.control.values)
        # Within a callback no click can arrive, and only the stop button ends the play.
        slider.play.description, slider.play.disabled = "Pause", self._worker.loop is None
        try:
            for index in range((slider.control.index + 1) % steps, steps):
                due = time.monotonic() + min(_PLAY / steps, _SLOWEST_STEP)
                slider.show(replace(slider.control, index=index))
                yield from self._catch_up()
                yield max(_SENT, due - time.monotonic())
        finally:
            slider.play.description, slider.play.disabled = "Play", False
        yield from self._rest()

    def _failed(self, error: BaseException) -> None:
        self._stop()
        self.canvas.discard_cached_parts()
        if not isinstance(error, KeyboardInterrupt):
            self.screen.say(_explanation(error), "error")
        elif self._behind():
            self.screen.say(
                "Stopped before the picture caught up. Move a slider to go on.", "stale"
            )

    def _close_if_run_again(self, info: Any) -> None:
        if info.cell_id == self._cell:
            self.close()

    def _ipython_display_(self) -> None:
        if self._behind():
            self.set()
        self._shown, sharp = True, sharp_pixels(self.canvas.figure)
        self._send(sharp)
        widgets.publish(self._page, picture_of(sharp, self.caption))

    def __repr__(self) -> str:
        return f"Figure with sliders: {self.caption}"


def _explanation(error: BaseException) -> str:
    """The error, under the lines of the user's own that led to it."""
    ours = str(Path(__file__).parents[1])
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if "site-packages" not in f.filename and ours not in f.filename]
    where = "".join(f"in {frame.name}: {frame.line}\n" for frame in theirs[-5:])
    return where + "".join(traceback.format_exception_only(error)).rstrip()


class Drawing(Live):
    """A live figure that the lesson draws itself."""

    def __init__(
        self, draw: Callable[..., Any], canvas: Canvas, controls: dict[str, Control], caption: str
    ) -> None:
        self._draw = draw
        super().__init__(canvas, controls, caption)

    def _finish(self, values: dict[str, Any]) -> None:
        self.numbers = self.canvas.paint(lambda axes: self._draw(axes, **values))


@short_traceback
def live(
    draw: Callable[..., Any],
    *,
    caption: str,
    rows: int = 1,
    columns: int = 1,
    size: Size | None = None,
    **controls: Control,
) -> Live:
    """Call `draw(ax, **values)` on empty axes whenever a control moves.

    Whatever `draw` returns becomes `.numbers`.
    """
    return Drawing(draw, Canvas(rows, columns, size), controls, caption)
