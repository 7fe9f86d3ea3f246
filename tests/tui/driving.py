"""Driving the UI as a user would, and reading what is on the screen."""

from contextlib import asynccontextmanager, closing, suppress

from textual.worker import WorkerCancelled

from headwater.tui.app import Headwater
from headwater.tui.session import Launch, Session


async def settle(pilot):
    """Wait until no background work is left, and none has been started by what finished."""
    await pilot.pause(0)
    while workers := [worker for worker in pilot.app.workers if not worker.is_finished]:
        for worker in workers:
            with suppress(WorkerCancelled):
                await worker.wait()
        await pilot.pause(0)
    await pilot.pause()


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await settle(self.pilot)

    async def answer(self, key, text):
        await self.press(key)
        self.app.screen.query_one("Input").value = text
        await self.press("enter")

    def sees(self, selector=None):
        region = self.app.screen.query_one(selector).region if selector else self.app.screen.region
        strips = self.app.screen._compositor.render_strips()[region.y : region.bottom]
        return "\n".join(strip.crop(region.x, region.right).text.rstrip() for strip in strips)

    @property
    def selected(self):
        return self.app.screen.scene.event.id

    @property
    def told(self):
        return " ".join(note.message for note in self.app._notifications)


@asynccontextmanager
async def opened(*paths, size=(80, 24), **options):
    with closing(Session(Launch(paths=paths, **options))) as session:
        async with Headwater(session).run_test(size=size) as pilot:
            await settle(pilot)
            yield User(pilot)
