"""From a matplotlib drawing to a sharp, small PNG with a caption."""

import base64
import html
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from bandits.display.style import styled
from bandits.tables import NO_MATHS

Size = tuple[float, float]

DENSITY = 2  # A finished picture's pixels to one CSS pixel.
# In a narrow window, a wide picture scrolls sideways rather than shrink until it cannot be read.
_WIDE = "<style>.jp-OutputArea-child:has(+ * .bandits-wide) .jp-RenderedImage img{min-width:640px}</style>"  # noqa: E501


def show(*things: object) -> None:
    """Show figures, tables or sliders from the middle of a cell."""
    display(*things)


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished figure. In a notebook it shows as the image with its caption beneath."""

    png: bytes
    caption: str
    size: tuple[int, int]  #: on the page, in CSS pixels
    figure: Figure | None = None  #: None for a live figure's, which is drawn on again

    def __repr__(self) -> str:
        return f"Figure: {self.caption}"

    def save(self, path: str | Path) -> None:
        """Write a file of the kind that the name ends in, such as .png, .pdf or .svg."""
        if self.figure is None:
            Image.open(io.BytesIO(self.png)).convert("RGB").save(path)
        else:
            save_figure(self.figure, path)

    def publish(self, view: dict[str, Any]) -> None:
        """Show the picture. `view` holds other forms of it, or None for those to leave out."""
        image = {"image/png": base64.b64encode(self.png).decode(), "text/plain": repr(self)} | view
        (width, height), wide = self.size, self.size[0] > 800 and not view
        about = {"image/png": {"alt": self.caption, "width": width, "height": height}}
        caption = (
            f'<p class="{NO_MATHS}{" bandits-wide" * wide}" '
            'style="max-width: 50em; font-size: 0.92em; margin: 0">'
            f"<em>{html.escape(self.caption)}</em></p>{_WIDE * wide}"
        )
        display({kind: data for kind, data in image.items() if data}, metadata=about, raw=True)
        display({"text/html": caption, "text/plain": ""}, metadata={}, raw=True)

    def _ipython_display_(self) -> None:
        self.publish({})


def new_figure(rows: int, columns: int, size: Size | None) -> Figure:
    """A figure that pyplot knows nothing of, sized for a grid of panels."""
    with styled():
        made = Figure(figsize=size or (7.2 if columns == 1 else 8.6, 1.2 + 2.5 * rows))
    FigureCanvasAgg(made)
    return made


def save_figure(drawn: Figure, path: str | Path) -> None:
    """Write a figure to a file: as vectors where the format has them, or else fit for print."""
    with styled():
        drawn.savefig(path, dpi=300)


def pixels(drawn: Figure) -> Image.Image:
    """What is on a figure's canvas now."""
    canvas: Any = drawn.canvas
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


@contextmanager
def _use_dense_canvas(drawn: Figure) -> Iterator[FigureCanvasAgg]:
    """Give the figure a canvas at the full density, so that the usual one keeps its caches."""
    usual, dpi = drawn.canvas, drawn.dpi
    try:
        canvas = FigureCanvasAgg(drawn)
        drawn.set_dpi(DENSITY * dpi)
        yield canvas
    finally:
        drawn.set_dpi(dpi)
        drawn.set_canvas(usual)


def sharp_pixels(drawn: Figure) -> Image.Image:
    """Draw at the full density."""
    with _use_dense_canvas(drawn) as canvas, styled():
        canvas.draw()
        return pixels(drawn)


def picture_of(image: Image.Image, caption: str, drawn: Figure | None = None) -> Picture:
    """Sharp pixels, ready to store. A palette makes a PNG about a third of the size."""
    file = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    size = image.width // DENSITY, image.height // DENSITY
    return Picture(file.getvalue(), caption, size, drawn)


@contextmanager
def _sheet(
    rows: int, columns: int, size: Size | None, **subplots: Any
) -> Iterator[tuple[Figure, Any]]:
    """A figure and its fresh axes, in the course's style."""
    sheet = new_figure(rows, columns, size)
    with styled():
        sheet.set_layout_engine("constrained")
        yield sheet, sheet.subplots(rows, columns, **subplots)


@contextmanager
def figure(
    caption: str,
    *,
    rows: int = 1,
    columns: int = 1,
    size: Size | None = None,
    save: str | Path | None = None,
    **subplots: Any,
) -> Iterator[Any]:
    """Draw with matplotlib in the course's style. The figure appears when the block ends.

    For example::

        with display.figure("The square grows faster and faster.", save="square.pdf") as ax:
            ax.plot([0, 1, 4, 9])
    """
    with _sheet(rows, columns, size, **subplots) as (sheet, axes):
        yield axes
    show(picture_of(sharp_pixels(sheet), caption))
    if save is not None:
        save_figure(sheet, save)


def drawn_on(ax: Axes | None, caption: str, draw: Callable[[Axes], None]) -> Picture | None:
    """Draw on the caller's axes, or make a picture if there are none."""
    if ax is not None:
        draw(ax)
        return None
    with _sheet(1, 1, None) as (sheet, axes):
        draw(axes)
    return picture_of(sharp_pixels(sheet), caption, sheet)
