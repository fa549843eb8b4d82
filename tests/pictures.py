"""Data with awkward names for plots and pages, and readers of both."""

from base64 import b64decode
from html.parser import HTMLParser
from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.transforms import Bbox

QUICK = {"no_store": True, "starts": 4, "tol": 1e-3}
HOSTILE = ["<script>alert(1)</script>", "$x^{", "[bold]", "a $b$ \\$c", "=1+1", "_under"]
LONG = [
    "Perceção da utilidade das tecnologias de informação e comunicação na sala de aula",
    "Überdurchschnittlichkeitsempfindungsbewertungsskala für Lehrkräfte",
]
ANSWERS = ["Discordo <b>totalmente</b>", "$x^{", "[bold]", "Não concordo nem discordo de todo"]


def ratings(variables, classes, rows=400, names=(), missing=0.03):
    """Four-point items that differ by class. The first take the `names`."""
    rng = np.random.default_rng(variables + classes)
    centres = rng.normal(0, 1.5, (classes, variables))[rng.integers(classes, size=rows)]
    values = np.digitize(centres + rng.normal(0, 0.7, centres.shape), [-1, 0, 1]) + 1.0
    values[rng.random(values.shape) < missing] = np.nan
    return pd.DataFrame(
        values, columns=[*names, *(f"q{at}" for at in range(variables))][:variables]
    )


def worded(frame):
    """The same with ANSWERS for 1 to 4, in that order."""
    scale = pd.CategoricalDtype(ANSWERS, ordered=True)
    return frame.apply(lambda column: column.map(dict(enumerate(ANSWERS, 1))).astype(scale))


class _Recorder(RendererAgg):
    """Keeps each line of text that is really drawn, with its place in pixels."""

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
        assert not ismath, f"{s!r} was taken for a formula"
        width, height, descent = self.get_text_width_height_descent(s, prop, False)
        y = self.height - y
        box = (
            (x, y - descent, width, height)
            if angle == 0
            else (x - height + descent, y, height, width)
        )
        self.lines.append((s, Bbox.from_bounds(*box)))


def drawn_text(figure):
    FigureCanvasAgg(figure)
    renderer = _Recorder(*np.ceil(figure.bbox.size).astype(int), figure.dpi)
    renderer.lines = []
    figure.get_layout_engine().execute(figure)
    figure.draw(renderer)
    return [(words, box) for words, box in renderer.lines if words.strip()]


def layout_faults(figure):
    lines, page = drawn_text(figure), figure.bbox.padded(1)
    faults = [
        f"{words!r} is cut off"
        for words, box in lines
        if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    inner = [(words, box.padded(-0.75).extents.tolist()) for words, box in lines]
    return faults + [
        f"{first!r} overlaps {second!r}"
        for (first, a), (second, b) in combinations(inner, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]


class Page(HTMLParser):
    """A report's visible `text`, its `figures` by name, and the `pictures` in it as SVG."""

    def __init__(self, source):
        super().__init__()
        self.source = source if isinstance(source, str) else source.read_text(encoding="utf-8")
        self.text, self.tags, self.figures, self.pictures, self.commands = "", [], {}, {}, []
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        attrs = dict(attrs)
        if tag == "figure":
            self._name = attrs["data-name"]
            self.figures[self._name] = attrs
        elif tag == "img":
            self.pictures[self._name] = b64decode(attrs["src"].partition(",")[2]).decode()

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.text += data
        if self.lasttag == "pre" and data.strip():
            self.commands.append(data)

    def words_in(self, picture):
        return [each.text for each in fromstring(self.pictures[picture]).findall(".//{*}text")]
