"""Turning a plugin's own matplotlib figure into a picture, in the worker."""

from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from workbench.api.technique import Surface
from workbench.api.views import ImageView

_DPI = 100


def drawn_on(surface: Surface, draw: Callable[[Figure], object]) -> ImageView:
    with matplotlib.rc_context({"text.parse_math": False, **surface.style}):  # type: ignore[dict-item]
        size = surface.width / _DPI, surface.height / _DPI
        figure = Figure(size, _DPI * surface.ratio, layout="constrained")
        draw(figure)
        pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return ImageView(np.frombuffer(pixels, np.uint8).reshape(height, width, 4), surface.ratio)
