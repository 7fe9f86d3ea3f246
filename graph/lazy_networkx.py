"""networkx, imported on first use. Its import takes longer than the rest of a command whose results are cached."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from networkx import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):  # The import system asks for these.
            raise AttributeError(name)
        return globals().setdefault(name, getattr(import_module("networkx"), name))
