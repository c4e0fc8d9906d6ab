"""Reading what `import` was given: files, folders, URLs, or a whole ECC store."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from learnctl_learning.inert import visible
from learnctl_learning.lessons import bundles
from learnctl_learning.lessons.lesson_file import SUFFIXES
from learnctl_learning.redaction import redact
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.instincts import EccProject, Entry, Remark
from learnctl_state.listing import files_below

TOTAL_LIMIT = 4 * 2**20
_TIMEOUT_SECONDS = 20


class Sources:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.problems: list[Remark] = []
        self.notes: list[Remark] = []
        self._size = 0

    def add(self, source: str) -> None:
        if source.startswith(("https://", "http://")):
            self._download(source)
            return
        path = Path(os.path.expanduser(source))
        found = list(_files(path)) if os.path.isdir(path) else [path]
        if not found:
            self.problems.append(_remark(path, "it holds no .md, .yaml or .yml file"))
        for each in found:
            self._file(each)

    def add_ecc(self, store: Path) -> None:
        if not _is_ecc_store(store):
            hint = "Give the folder that holds instincts/ and projects/."
            raise Refusal(f"There is no ECC store at {store}.", hint)
        registry = self._json(store / "projects.json")
        homes = {store: EccProject("global")}
        for folder in sorted(store.glob("projects/*/")):
            listed = registry.get(folder.name)
            known = self._json(folder / "project.json") | (
                listed if isinstance(listed, dict) else {}
            )
            fields = (known.get(key) for key in ("name", "root", "remote"))
            texts = (visible(value) if isinstance(value, str) else "" for value in fields)
            homes[folder] = EccProject(visible(folder.name), *texts)
        for folder, project in homes.items():
            for path in _files(folder / "instincts"):
                first = len(self.entries)
                self._file(path)
                for entry in self.entries[first:]:
                    entry.project = project
                    if path.is_relative_to(folder / "instincts/pending"):
                        entry.header["status"] = "pending"
        if evolved := [path for folder in homes for path in _files(folder / "evolved")]:
            left = f"{count(len(evolved), 'file')} under evolved/ stay there"
            self.notes.append(_remark(store, f"{left}; `learnctl evolve` makes new ones"))

    def _file(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                data = file.read(bundles.FILE_LIMIT + 1)
        except OSError as error:
            self.problems.append(_remark(path, (error.strerror or "cannot be read").lower()))
        else:
            self._take(str(path), data)

    def _download(self, url: str) -> None:
        from http.client import HTTPException
        from urllib.request import urlopen

        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                is_page = response.headers.get_content_type() == "text/html"
                data = response.read(bundles.FILE_LIMIT + 1)
        except (OSError, HTTPException, ValueError) as error:
            self.problems.append(_remark(url, f"it cannot be fetched: {error}"))
            return
        if is_page:
            self.problems.append(_remark(url, "it is a web page; give the raw file's address"))
        else:
            self._take(url, data)

    def _take(self, name: str, data: bytes) -> None:
        self._size += len(data) if len(data) <= bundles.FILE_LIMIT else 0
        if self._size > TOTAL_LIMIT:
            raise _too_much(f"{TOTAL_LIMIT // 2**20} MiB")
        bundle = bundles.read(data)
        if len(self.entries) + len(bundle.blocks) > bundles.COUNT_LIMIT:
            raise _too_much(f"{bundles.COUNT_LIMIT:,} instincts")
        self.problems += (_remark(name, problem) for problem in bundle.problems)
        for place, header, body in bundle.blocks:
            self.entries.append(Entry(f"{_shown(name)}, {place}", header, body))

    def _json(self, path: Path) -> dict[str, object]:
        try:
            with suppress(FileNotFoundError):
                return msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, object])
        except (OSError, ValueError, RecursionError) as error:
            self.problems.append(_remark(path, str(error)))
        return {}


def ecc_stores() -> list[Path]:
    """Where ECC keeps its data, with the place that its older versions used."""
    if chosen := os.environ.get("CLV2_HOMUNCULUS_DIR"):
        return [Path(chosen)]
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    places = [data / "ecc-homunculus", Path.home() / ".claude/homunculus"]
    stores = filter(_is_ecc_store, places)
    return list(dict.fromkeys(store.resolve() for store in stores)) or places[:1]


def _is_ecc_store(folder: Path) -> bool:
    return (folder / "instincts").is_dir() or (folder / "projects").is_dir()


def _files(folder: Path) -> Iterator[Path]:
    for path in files_below(folder):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file():
            yield path


def _remark(source: object, reason: str) -> Remark:
    return Remark(_shown(source), _shown(reason))


def _shown(text: object) -> str:
    """An address may hold a token, and a file's name need not be text."""
    return redact(visible(str(text)))


def _too_much(limit: str) -> Refusal:
    return Refusal(f"One import takes up to {limit}. Nothing was imported.", "Import it in parts.")
