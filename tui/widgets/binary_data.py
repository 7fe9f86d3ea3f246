"""Shows base64 by its size. An event's text holds only a placeholder, so sizes are read from its raw record."""

import re

from headwater.graph.events import Event
from headwater.loaders.blobs import BLOB_PLACEHOLDER, replace_blobs
from headwater.loaders.util import strings
from headwater.tui.widgets.figures import byte_size

_NOT_DATA = re.compile(r"\Adata:[^,]*,|\\n|[\r\n=]")


def sized_placeholder(blob: str) -> str:
    """Return a placeholder that gives the size of the data that a stretch of base64 encodes."""
    return f"[binary data, {byte_size(len(_NOT_DATA.sub('', blob)) * 3 // 4)}]"


def text_with_sizes(event: Event, text: str) -> str:
    """Return some of an event's text with a size in each placeholder, if the raw record shows which size is whose."""
    if BLOB_PLACEHOLDER not in text:
        return text
    blobs: list[str] = []

    def collect(blob: str) -> str:
        blobs.append(blob)
        return ""

    for string in strings(event.record):
        replace_blobs(string, collect)
    count = event.text.count(BLOB_PLACEHOLDER)
    blobs = blobs if len(blobs) == count else list(dict.fromkeys(blobs))  # A record may hold its content twice.
    if len(blobs) != count:
        return text
    sizes = map(sized_placeholder, blobs)
    return re.sub(re.escape(BLOB_PLACEHOLDER), lambda placeholder: next(sizes, placeholder[0]), text)
