"""Named bindings, and the user's file that remaps them."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from platformdirs import user_config_path
from textual.binding import Binding
from textual.keys import Keys, format_key, key_to_character

from headwater.graph.errors import HeadwaterError

_NAMED = {key.value for key in Keys}


def key(name: str, keys: str, purpose: str, *, action: str | None = None, hint: str = "") -> Binding:
    """`name` is what keys.toml calls it. With a `hint`, it is also in the line at the foot of the screen.

    Priority bindings run in the order typed, so keys that arrive in a burst over SSH go where they were meant to.
    """
    return Binding(keys, action or name, hint or name, show=bool(hint), tooltip=purpose, id=name, priority=True)


def command(name: str, keys: str, purpose: str, function: str, *, hint: str = "") -> Binding:
    """A key that calls a function in `tui.commands`, named as `module.function`."""
    return key(name, keys, purpose, action=f"do('{function}')", hint=hint)


CASE_KEYS = [
    key("remove_note", "delete", "In your notes: remove one", hint="remove note"),
    key("accept_evidence", "exclamation_mark", "In your notes: accept changed evidence", hint="accept the evidence"),
]


def named(bindings: Iterable[object]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.id]


def keys_file() -> Path:
    return user_config_path("headwater") / "keys.toml"


def read_keymap(bindings: Iterable[Binding]) -> dict[str, str]:
    path = keys_file()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    except ValueError as error:
        raise HeadwaterError(f"{path} is not valid TOML: {error}.") from None
    chosen = table.get("keys", table)
    defaults = {str(binding.id): binding.key for binding in bindings}
    keymap = {}
    for name, value in chosen.items() if isinstance(chosen, dict) else [("keys", chosen)]:
        keys = value if isinstance(value, list) else [value]
        if name not in defaults:
            raise HeadwaterError(f"{path} names {name}, which is no action; the help screen lists them.")
        if not keys or not all(map(_is_key, keys)):
            raise HeadwaterError(f'{path} gives {name} {value!r}, which is not a key such as "x" or "ctrl+x".')
        keymap[name] = ",".join("comma" if key == "," else key for key in keys)
    _refuse_clashes(defaults | keymap, path)
    return keymap


def _is_key(key: object) -> bool:
    if not isinstance(key, str):
        return False
    *modifiers, last = [key] if len(key) == 1 else key.split("+")
    return set(modifiers) <= {"ctrl", "alt", "shift"} and (last in _NAMED or bool(last and key_to_character(last)))


def _refuse_clashes(keymap: Mapping[str, str], path: Path) -> None:
    owners: dict[str, str] = {}
    for name, keys in keymap.items():
        for key in map(format_key, keys.split(",")):
            if owners.setdefault(key, name) != name:
                raise HeadwaterError(f"{path} leaves {key} bound to both {owners[key]} and {name}; move one of them.")


def shown(binding: Binding, keymap: Mapping[str, str]) -> list[str]:
    keys = keymap.get(str(binding.id), binding.key).split(",")
    return [key if key in ("enter", "delete") else format_key(key) for key in keys]
