"""Figures that are drawn again and again, and so do as little as they can each time."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.artist import setp
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from PIL import Image

from bandits.display.edges import mark_unseen
from bandits.display.pictures import Size, new_figure, pixels
from bandits.display.style import INK, RED, styled

# The margins of each panel, in inches. Working out a layout would cost more than the drawing.
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.85, 0.3, 0.55, 0.4
_FOOTER = 0.7  # Under a board's panels, for its legend and note.


class Canvas:
    """A grid of equal panels. Of its two figures, one holds the picture and one waits, empty."""

    def __init__(self, rows: int, columns: int, size: Size | None, footer: float = 0) -> None:
        self.rows, self.columns, self._footer = rows, columns, footer
        self.figure, self._spare = (new_figure(rows, columns, size) for _ in range(2))
        self._empty_axes: Any = None

    def prepare(self) -> None:
        """Make the next picture's axes. That is half its cost, and can be paid before the move."""
        if self._empty_axes is not None:
            return
        figure, (width, height) = self._spare, self._spare.get_size_inches()
        across, down = _LEFT + _RIGHT, _TOP + _BOTTOM
        with styled():
            for ax in figure.axes:
                figure.delaxes(ax)  # Otherwise `clear` would reset each before dropping it.
            figure.clear()
            figure.subplots_adjust(
                left=_LEFT / width,
                right=1 - _RIGHT / width,
                bottom=(_BOTTOM + self._footer) / height,
                top=1 - _TOP / height,
                wspace=across / max(width / self.columns - across, 0.1),
                hspace=down / max((height - self._footer) / self.rows - down, 0.1),
            )
            axes = figure.subplots(self.rows, self.columns)
            for ax in figure.axes:
                ax.xaxis.get_major_ticks(10)  # matplotlib makes ticks when first asked for them.
                ax.yaxis.get_major_ticks(10)
        self._empty_axes = axes  # Last, so that an interrupt leaves no half-made axes in use.

    def discard_cached_parts(self) -> None:
        """Reuse nothing from the last picture, whose drawing may have stopped half way."""

    def _take_axes(self) -> Any:
        Canvas.prepare(self)
        self.figure, self._spare = self._spare, self.figure
        axes, self._empty_axes = self._empty_axes, None
        return axes

    def paint(self, draw: Callable[[Any], Any]) -> Any:
        """Call `draw` with empty axes, and return what it returned."""
        axes = self._take_axes()
        with styled():
            returned = draw(axes)
            for ax in self.figure.axes:
                mark_unseen(ax)
        return returned

    def render(self) -> Image.Image:
        """The picture, quickly: with one pixel to a CSS pixel."""
        with styled():
            self.figure.canvas.draw()
        return pixels(self.figure)


class Board(Canvas):
    """An experiment's row of panels, above one legend and a note.

    The built-in panels change only their data, scales and limits. So their axes are kept, and while
    the limits stay put the new data is drawn over a copy of the old background (blitting). A panel
    that is a function might change anything, and needs fresh axes.
    """

    def __init__(self, panels: Sequence[Any]) -> None:
        super().__init__(1, len(panels), (7.2 if len(panels) == 1 else 8.6, 4.2), _FOOTER)
        self.panels = panels
        self._keeps_axes = not any(map(callable, panels))
        self._has_reusable_axes = False
        self._writing: object = None  # What the title, legend and note say.
        self._layers: dict[str, tuple[object, Any]] = {}

    def prepare(self) -> None:
        if not self._keeps_axes:
            super().prepare()

    def discard_cached_parts(self) -> None:
        self._has_reusable_axes = False
        self._layers.clear()

    def update(self, draw: Callable[[Axes, Any], None], title: str, note: str, status: str) -> None:
        """Call `draw(ax, panel)` for each panel, and write around them."""
        if not self._has_reusable_axes:
            self._take_axes()
            self._writing = None
            self._has_reusable_axes = self._keeps_axes
        entries: dict[str, Any] = {}
        # Limits that are round numbers jump about less, for the eye and for the background.
        with styled({"axes.autolimit_mode": "round_numbers"}):
            for ax, panel in zip(self.figure.axes, self.panels, strict=True):
                _empty(ax)
                ax.set_ymargin(0.05 if callable(panel) else 0)
                draw(ax, panel)
                if callable(panel):
                    mark_unseen(ax)
                else:
                    _place_labels(ax)
                    handles, labels = ax.get_legend_handles_labels()
                    entries = entries | dict(zip(labels, handles, strict=True)) | entries
            writing = [(label, _look(x)) for label, x in entries.items()], title, note, status
            if writing != self._writing:  # A legend is a fifth of the work.
                self._write(entries, title, note, status)
                self._writing = writing

    def _write(self, entries: dict[str, Any], title: str, note: str, status: str) -> None:
        """The legend keeps under the first panel and the note under the last, so they can stack."""
        figure, (width, height) = self.figure, self.figure.get_size_inches()
        for artist in [*figure.texts, *figure.legends]:
            artist.remove()
        figure.text(_LEFT / width, 1 - 0.3 / height, title, size=10.5)
        alone, middle = self.columns == 1, 0.5 / self.columns
        words = (" · " if alone else "\n").join(filter(None, [note, status]))
        figure.text(1 - middle, (0.12 if alone else 0.38) / height, words, size=9,
                    ha="center", va="center", color=RED if status else INK)  # fmt: skip
        room, widest = figure.bbox.width / self.columns, 50 + 6 * max(map(len, entries), default=0)
        for columns in range(max(1, int(room / widest)), 0, -1):  # The first guess mostly fits.
            legend = figure.legend(entries.values(), entries, ncols=columns, loc="center",
                                   bbox_to_anchor=(middle, (0.46 if alone else 0.38) / height),
                                   frameon=False, labelspacing=0.2, columnspacing=1.2)  # fmt: skip
            if columns == 1 or legend.get_window_extent().width <= room:
                break
            legend.remove()

    def render(self) -> Image.Image:
        if not self._keeps_axes:
            return super().render()
        figure, axes = self.figure, self.figure.axes
        data = [artist for ax in axes for artist in sorted(_data(ax), key=lambda a: a.zorder)]
        title, footer = figure.texts[0], [*figure.texts[1:], *figure.legends]
        movable: Any = [*data, title, *footer]

        def draw_background() -> None:
            try:
                setp(movable, visible=False)
                figure.canvas.draw()
            finally:
                setp(movable, visible=True)

        frames = [(ax.get_xlim(), ax.get_ylim(), ax.get_xscale(), ax.get_yscale()) for ax in axes]
        strip = Bbox.from_bounds(0, 0, figure.bbox.width, (_FOOTER + 0.1) * figure.dpi)
        with styled():
            self._layer("background", frames, figure.bbox, draw_background)
            self._layer("footer", self._writing, strip, lambda: [*map(figure.draw_artist, footer)])
            for artist in [*data, title]:
                figure.draw_artist(artist)
        return pixels(figure)

    def _layer(self, name: str, content: object, box: Any, draw: Callable[[], object]) -> None:
        """Draw part of the picture, or put back its last pixels if its content is the same."""
        canvas: Any = self.figure.canvas
        last, region = self._layers.get(name, (None, None))
        if content == last:
            canvas.restore_region(region)
        else:
            draw()
            self._layers[name] = content, canvas.copy_from_bbox(box)


def _look(artist: Any) -> str:
    """What a legend shows of a line or a shape."""
    colour = artist.get_color() if isinstance(artist, Line2D) else artist.get_facecolor()
    return repr((colour, artist.get_linestyle()))


def _place_labels(ax: Axes) -> None:
    """Counting characters is far quicker than letting matplotlib measure every tick."""
    ticks = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
    ax.xaxis.set_label_coords(0.5, -27 / ax.bbox.height)  # In pixels.
    ax.yaxis.set_label_coords(
        -min(17 + 7.5 * max(map(len, ticks), default=0), 69) / ax.bbox.width, 0.5
    )


def _data(ax: Axes) -> list[Any]:
    return [*ax.collections, *ax.lines]


def _empty(ax: Axes) -> None:
    """Take away the data and what followed from it, but keep the ticks, which are slow to make."""
    for artist in _data(ax):
        artist.remove()
    if ax.get_xscale() != "linear" or ax.get_yscale() != "linear":
        ax.set(xscale="linear", yscale="linear")
    ax.relim()
    ax.set_autoscale_on(True)
