"""Every live figure of every lesson, at both ends of each control, can be read."""

import itertools

import numpy as np
import pytest

from bandits import display
from bandits.display.pictures import pixels
from bandits.display.style import styled
from bandits.resources import folder

pytestmark = pytest.mark.slow
MAKERS = "display.live(", "display.experiment("
LESSON_NUMBERS = [
    path.name[:2]
    for path in sorted(folder("notebooks").glob("[0-9]*.py"))
    if any(maker in path.read_text(encoding="utf-8") for maker in MAKERS)
]


def list_extreme_settings(controls):
    """Each numeric control at each end, the others as they start, under each choice in turn."""
    usual = {name: control.settings[control.index] for name, control in controls.items()}
    choices = [{name: x} for name, control in controls.items() for x in control.names]
    ends = [{n: x} for n, control in controls.items() if not control.names for x in control.ends]
    return [
        usual | choice | end for choice, end in itertools.product(choices or [{}], ends or [{}])
    ]


def faults(live):
    """What is wrong with the picture that a live figure shows now."""
    figure, picture = live.canvas.figure, np.asarray(pixels(live.canvas.figure), int)[::-1]
    strip = figure.bbox.width / (2 if live.columns == 2 else 1)  # Two panels stack when narrow.
    with styled():
        for part in [*figure.axes, *figure.legends, *filter(lambda t: t.get_text(), figure.texts)]:
            box = part.get_tightbbox()
            left = (box.x0 + box.x1) / 2 // strip * strip
            if min(box.x0 - left, left + strip - box.x1, box.y0, figure.bbox.y1 - box.y1) < -2:
                yield f"{part} is cut off"
    for ax in filter(lambda ax: ax.axison, figure.axes):
        x0, y0, x1, y1 = ax.bbox.extents.round().astype(int)
        panel = picture[y0 - 1 : y1 + 1, x0 - 1 : x1 + 1]
        if panel[4:-4, 4:-4].min() > 200 and np.ptp(panel, axis=2).max() < 40:
            yield f"{ax} is blank"
        marked = any(not line.get_clip_on() and line.get_marker() in "<>v^" for line in ax.lines)
        frame = ax.bbox.padded(3)
        for line in ax.lines:
            points = line.get_transform().transform(line.get_xydata())
            points = points[np.isfinite(points).all(axis=1) & (points > -1e4).all(axis=1)]
            if frame.count_contains(points) < len(points) and not marked:
                yield f"{line} leaves {ax} unmarked"


@pytest.mark.parametrize("number", LESSON_NUMBERS)
def test_no_end_of_a_control_gives_a_blank_cut_off_or_unmarked_picture(
    number, lesson, initial_controls
):
    """It leaves the figures changed, so this file sorts after those of the lessons' claims."""
    names = {x: name for name, x in lesson(number).items() if isinstance(x, display.Live)}
    found = []
    assert names
    for live, name in names.items():
        if hasattr(live, "runs"):
            live.runs = 4
        for values in list_extreme_settings(initial_controls[live]):
            live.set(**values)
            found += [f"{name} at {values}: {fault}" for fault in faults(live)]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("draw", "fault"),
    [
        (lambda ax: None, "is blank"),
        (lambda ax: (ax.plot([0, 1]), ax.set_title("long " * 40)), "is cut off"),
        (lambda ax: (ax.plot([0, 9]), ax.set_ylim(0, 1)), "unmarked"),
    ],
)
def test_each_fault_is_noticed(draw, fault, monkeypatch):
    monkeypatch.setattr("bandits.display.canvas.mark_unseen", lambda ax: None)
    (found,) = faults(display.live(draw, caption=""))
    assert found.endswith(fault)
