"""A tree as a PNG, SVG or PDF picture, folded as it is on screen."""

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from workbench.data.arrays import Bools
from workbench.gui.theme import LIGHT
from workbench.gui.views.tree.drawing import Camera, TreeDrawing
from workbench.gui.views.tree.layout import Layout

_MARGIN, _LEGEND_HEIGHT = 16, 30
_LONGEST_SIDE = 14_000  # PDF readers stop at 14,400 points
_MOST_PIXELS = 60e6


def picture(drawing: TreeDrawing, layout: Layout, folded: Bools, kind: str) -> bytes:
    width, height = drawing.size_of(layout)
    scale = min(1, _LONGEST_SIDE / max(width, height))
    scale_y = min(1, max(scale, 0.3), _LONGEST_SIDE / height)
    page = QRect(0, 0, round(max(width * scale, 320)), round(height * scale_y) + _LEGEND_HEIGHT)
    page.adjust(0, 0, 2 * _MARGIN, 2 * _MARGIN)
    camera = Camera((page.width() - width * scale) / 2, _MARGIN + _LEGEND_HEIGHT, scale, scale_y)

    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    device = _device(kind, page, content)
    with QPainter(device) as painter:
        painter.fillRect(page, QColor(LIGHT.surface))
        legend = QRect(_MARGIN, _MARGIN // 2, page.width() - 2 * _MARGIN, _LEGEND_HEIGHT)
        drawing.paint_legend(painter, legend, LIGHT)
        drawing.paint(painter, QRectF(page), layout, folded, camera, LIGHT)
    if isinstance(device, QImage):
        device.save(content, "PNG")  # type: ignore[call-overload]
    return bytes(content.data().data())


def _device(kind: str, page: QRect, content: QBuffer) -> QPaintDevice:
    if kind == "svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(content)
        drawing.setSize(page.size())
        drawing.setViewBox(page)
        return drawing
    if kind == "pdf":
        document = QPdfWriter(content)
        document.setResolution(72)
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        document.setPageSize(QPageSize(QSizeF(page.size()), QPageSize.Unit.Point, "", exactly))
        document.setPageMargins(QMarginsF())
        return document
    density = min(2, (_MOST_PIXELS / (page.width() * page.height())) ** 0.5)
    image = QImage(page.size() * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    return image
