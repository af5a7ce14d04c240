"""The list of columns, with their kinds, roles and histograms."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QMenu

from workbench.data.arrays import Floats
from workbench.data.columns import KINDS, ROLES, format_share
from workbench.engine.sharing.shared_data import SharedData
from workbench.gui import theme
from workbench.gui.state.session import Session
from workbench.gui.widgets.cards import Card, CardList, draw_text

_HISTOGRAM_WIDTH = 56


class ColumnList(CardList):
    """Clicking a column offers its roles and kinds."""

    def __init__(self, session: Session) -> None:
        super().__init__("Columns")
        self._session = session
        self._tags: dict[str, str] = {}
        self._listed_for: object = None
        self.setSelectionMode(CardList.SelectionMode.NoSelection)
        self.clicked.connect(self._offer_changes)
        self.activated.connect(self._offer_changes)
        session.setup_changed.connect(self._refresh)
        self.menu = QMenu(self)

    def _refresh(self) -> None:
        data, setup = self._session.seen, self._session.setup
        layout = setup.layout
        is_paired = setup.goal == "associate" and layout.name == "pairs"
        pair = {str(layout.order): "order", str(layout.item): "item"} if is_paired else {}
        if self._listed_for == (data, pair):
            return
        self._listed_for = data, pair
        if data is None:
            self.fill([])
            return
        tags = {"target": "target?" if data.target_is_suggested else "target", "weight": "weight"}
        self._tags = pair or {name: tags[own] for name, own in data.roles.items() if own in tags}
        cards = [_card(data, name) for name in data.columns]
        if pair:
            cards = [replace(card, dimmed=card.key not in pair) for card in cards]
        removed = [
            Card(name, name, "replaced or removed by a step", dimmed=True)
            for name in data.as_read.columns
            if name not in data.columns
        ]
        self.fill([*cards, *removed])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._offer_changes()

    def _offer_changes(self) -> None:
        name, data = self.current_key, self._session.seen
        if name is None or data is None or self.menu.isVisible():
            return
        data = data if name in data.columns else data.as_read
        self.menu.clear()
        change = partial(self._session.document.change_column, name)
        self._add("Role", ROLES, data.roles[name], lambda role: change(role=role))
        self.menu.addSeparator()
        self._add("Kind", KINDS, data.columns[name].kind, lambda kind: change(kind=kind))
        self.menu.popup(self.viewport().mapToGlobal(self.rect_of(name).topRight() + QPoint(-40, 8)))

    def _add(
        self, title: str, options: Sequence[str], current: str, choose: Callable[..., None]
    ) -> None:
        self.menu.addAction(title).setEnabled(False)
        for option in options:
            action = self.menu.addAction("Identifier" if option == "id" else option.capitalize())
            action.setCheckable(True)
            action.setChecked(option == current)
            action.triggered.connect(lambda _=False, option=option: choose(option))

    def paint_card(self, painter: QPainter, rect: QRect, card: Card) -> None:
        data, colours = self._session.seen, theme.current()
        if data is None or card.key not in data.roles:
            super().paint_card(painter, rect, card)
            return
        histogram = QRectF(
            rect.right() - _HISTOGRAM_WIDTH, rect.top() + 3, _HISTOGRAM_WIDTH, rect.height() - 6
        )
        painter.setOpacity(0.35 if card.dimmed else 1)
        bars = data.profiles[card.key].bars
        _paint_histogram(painter, histogram, bars if data.target else bars.sum(1, keepdims=True))
        painter.setOpacity(1)
        rect = rect.adjusted(0, 0, -_HISTOGRAM_WIDTH - 6, 0)
        if text := self._tags.get(card.key):
            font = QFont(self.font())
            font.setPointSizeF(font.pointSizeF() * 0.85)
            width = QFontMetrics(font).horizontalAdvance(text) + 12
            tag = QRect(rect.right() - width, rect.top(), width, rect.height() // 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent))
            painter.drawRoundedRect(tag, 7, 7)
            draw_text(painter, tag, text, font, "white", Qt.AlignmentFlag.AlignHCenter)
            rect.adjust(0, 0, -width, 0)
        super().paint_card(painter, rect, card)


def _card(data: SharedData, name: str) -> Card:
    kind, role, profile = data.columns[name].kind, data.roles[name], data.profiles[name]
    facts: list[str] = [kind]
    if role in ("id", "ignored"):
        facts.append("identifier" if role == "id" else role)
    elif role == "weight":
        facts = ["counts" if data.weighting == "counts" else "sampling weights"]
    elif profile.missing:
        facts.append(f"{format_share(profile.missing / data.n_kept)} missing")
    tooltip = (
        f"{name}\n{kind.capitalize()} {role}: {profile.summary}; {profile.missing:,} missing\n"
        "Click to change its role or kind."
    )
    return Card(name, name, " · ".join(facts), tooltip=tooltip, dimmed=role in ("id", "ignored"))


def _paint_histogram(painter: QPainter, area: QRectF, bars: Floats) -> None:
    """The last class holds the rows without one."""
    if not bars.any():
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    step, heights = area.width() / len(bars), bars * area.height() / bars.sum(axis=1).max()
    for position, parts in enumerate(heights.tolist()):
        bottom = area.bottom()
        for index, height in enumerate(parts):
            colour = (
                theme.class_colour(index) if index < len(parts) - 1 else QColor(theme.ICON_COLOUR)
            )
            bottom -= height
            painter.fillRect(
                QRectF(area.left() + position * step, bottom, step - 1, height), colour
            )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
