"""Finding words in the run."""

from headwater.review.search import search
from headwater.review.text import counted
from headwater.tui.scene import Scene, Stop, Trail
from headwater.tui.screens.prompt import Prompt
from headwater.tui.screens.review import Review


async def show(review: Review) -> None:
    def answered(words: str | None) -> None:
        if words:
            review.ask(lambda: _matches(review.scene, words), found, of=review.session.finder, topic="trail")

    def found(trail: Trail) -> None:
        if trail.stops:
            review.follow(trail, trail.stops[0].ref.event)
        else:
            review.tell(trail.title)

    await review.app.push_screen(Prompt("Search", "Text in any letter case, or an id, agent, tool or key."), answered)


def _matches(scene: Scene, words: str) -> Trail:
    stops = [Stop(match.ref) for match in search(scene.events[: scene.elapsed], words)]
    return Trail("Search", f"“{words}” is in {counted(len(stops), 'event') if stops else 'no event'}", stops)
