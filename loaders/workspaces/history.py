"""Each workspace file as it is now, or as every commit left it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from headwater.loaders.sources.git import Change, Tracked
from headwater.loaders.sources.source import Source
from headwater.loaders.workspaces.layouts import Layout, layout_of, may_belong

Version = tuple[Change | None, str | None]  # The text is None where a commit deleted the file.


@dataclass(frozen=True, slots=True)
class File:
    """`source` is None for a file that only the history holds."""

    name: str
    layout: Layout
    source: Source | None
    versions: Sequence[Version]

    @property
    def path(self) -> PurePath:
        return path_of(self.name)


def path_of(name: str) -> PurePath:
    """In full, as the folders above a file say what it is even when the user is inside them."""
    return PurePath(os.path.normpath(Path(name).absolute()))


def tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def files(sources: Sequence[Source]) -> Iterator[File]:
    repositories: defaultdict[tuple[str, str], list[tuple[Tracked, Source]]] = defaultdict(list)
    for source in sources:
        if source.tracked:
            repositories[source.tracked.repository.name, source.tracked.commit].append((source.tracked, source))
        elif file := _file(source.name, source, [(None, tidy(source.text()))]):
            yield file
    for found in repositories.values():
        yield from _committed(found[0][0], {tracked.path: source for tracked, source in found})


def _committed(head: Tracked, sources: dict[str, Source]) -> Iterator[File]:
    """One pass over the history serves all the files, and finds those that have since been deleted."""
    repository = head.repository
    others = repository.files(head.commit).keys() - sources.keys()
    changes = [c for c in repository.changes(head.commit) if c.path not in others and may_belong(PurePath(c.path))]
    contents = repository.blobs(change.blob for change in changes if change.blob)
    versions: defaultdict[str, list[Version]] = defaultdict(list)
    for change in changes:
        versions[change.path].append((change, tidy(next(contents).decode(errors="replace")) if change.blob else None))
    for path, found in versions.items():
        source = sources.get(path)
        if file := _file(source.name if source else f"{repository.name}/{path}", source, found):
            yield file


def _file(name: str, source: Source | None, versions: list[Version]) -> File | None:
    last = next((text for _, text in reversed(versions) if text is not None), "")
    layout = layout_of(path_of(name), last)
    return File(name, layout, source, versions) if layout else None
