"""The detail pane, on a whole screen."""

from headwater.tui.panes.detail import detail, title
from headwater.tui.screens.review import Review
from headwater.tui.screens.sheet import Sheet


def show(review: Review) -> None:
    scene = review.scene
    sheet = Sheet(review.session, title(scene, scene.event), lambda width: detail(scene, review.place, width))
    review.app.push_screen(sheet)
