"""Reading `config.toml`, and the settings that hold for one project."""

import difflib
import glob
import os
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from learnctl_learning.repositories.names import (
    is_called_a_worktree,
    is_named_after,
    name_of,
    repository_in,
)
from learnctl_learning.text import clip, decode
from learnctl_protocol.errors import Refusal, refusing
from learnctl_state.files import read_text
from learnctl_state.repositories import spelling
from learnctl_state.repositories.resolver import Project, remote_key
from learnctl_state.settings import GLOBAL_ONLY, PROJECT_ONLY, Settings

FILE_LIMIT = 2**20
OTHER_OBSERVERS = ("observer-sessions", ".claude-mem")

# How far below an excluded folder a repository is looked for.
_REPOSITORY_DEPTHS = ("", "/*", "/*/*", "/*/*/*")
_URL = re.compile(r"(?m)^\s*url\s*=\s*(\S+)")
Table = dict[str, Any]


class Config:
    def __init__(self, base: Table | None = None, projects: dict[str, Table] | None = None) -> None:
        self._base = base or {}
        self.projects = projects or {}
        self.settings = msgspec.convert(self._base, Settings)
        self._by_project: dict[Project, Settings] = {}

    def of(self, project: Project) -> Settings:
        """The settings with this project's overrides."""
        if project not in self._by_project:
            merged = self._base
            for name, overrides in self.projects.items():
                if names(name, project):
                    merged = _merge(merged, overrides)
            self._by_project[project] = msgspec.convert(merged, Settings)
        return self._by_project[project]

    def excludes(self, project: Project, cwd: str = "") -> bool:
        """Whether it is excluded. A pattern is a path with all below it, or a folder's name."""
        if self.of(project).excluded or any(was_at(e, project) for e in self.settings.exclude):
            return True
        if project.is_gone and self.may_have_been_excluded(project.root):
            return True
        patterns = (*OTHER_OBSERVERS, *self.settings.exclude)
        return any(_covers(patterns, folder) for folder in {cwd, project.root} if folder)

    def may_have_been_excluded(self, gone: str, remote: str = "") -> bool:
        """Whether a folder that is gone, or its remote, is named after an excluded repository."""
        names = self._excluded_names
        return name_of(remote) in names or any(is_named_after(gone, name) for name in names)

    def withholds(self, project: Project) -> bool:
        """Whether it is a deleted worktree of an unknown repository, which may be excluded."""
        unnamed = is_called_a_worktree(project.root) and not repository_in(project.root)
        return unnamed and project.is_gone and bool(self._excluded_names)

    @cached_property
    def _excluded_names(self) -> set[str]:
        """The names of the excluded repositories, taken from their folders and remotes."""
        places = [name for name, table in self.projects.items() if table.get("excluded")]
        for entry in [*places, *self.settings.exclude]:
            path = os.path.expanduser(entry.replace("\0", "")).rstrip("/")
            if not os.path.isdir(path) or not os.path.isabs(path):
                places.append(path)
            patterns = {path, glob.escape(path)} if os.path.isabs(path) else ()
            for pattern, depth in product(patterns, _REPOSITORY_DEPTHS):
                for git in map(Path, glob.glob(f"{pattern}{depth}/.git")):
                    places += [str(git.parent), *_URL.findall(read_text(git / "config"))]
        return {name_of(each).removesuffix(".git") for each in places} - {""}

    def is_off(self, project: Project, cwd: str = "") -> bool:
        """Nothing of its sessions is kept or sent, and they are told nothing."""
        return not self.of(project).enabled or self.excludes(project, cwd)

    def is_off_everywhere(self) -> bool:
        return not (self.settings.enabled or any(t.get("enabled") for t in self.projects.values()))


def names(name: str, project: Project) -> bool:
    """Whether a remote, a path or an id means this project, as it is or as it was."""
    had = [each for each in (project.root, project.remote, *project.former.split("\n")) if each]
    if name.startswith(("/", "~")):
        path = spelling.on_disk(os.path.expanduser(name))
        if any(spelling.same(path, each) for each in had):
            return True
    remotes = [each for each in had if each == project.remote or not each.startswith("/")]
    return name == project.id or remote_key(name).lower() in map(str.lower, remotes)


def was_at(entry: str, project: Project) -> bool:
    """Whether an entry of `exclude` is where the project lay before it was moved."""
    return bool(project.former) and entry.startswith(("/", "~")) and names(entry, project)


def _covers(patterns: Sequence[str], folder: str) -> bool:
    """Whether a pattern covers a folder, either as written or with links followed."""
    folder = folder.replace("\0", "")
    forms: list[str] = []
    for pattern in patterns:
        path = os.path.expanduser(pattern.replace("\0", "")).rstrip("/")
        forms += {path, spelling.on_disk(path)} if os.path.isabs(path) else [f"*/{path}"]
    for each in {folder, spelling.on_disk(folder)}:
        plain = spelling.comparing(each)
        inside = plain(f"{each}/")
        if any(
            inside.startswith(f"{f}/") or fnmatchcase(inside, f"{f}/*") for f in map(plain, forms)
        ):
            return True
    return False


def load(path: Path) -> Config:
    return parse(read(path), path)


def read(path: Path) -> bytes:
    with refusing("read", path, "Check its owner and permissions."):
        with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
            return file.read(FILE_LIMIT + 1)
        return b""


def parse_toml(data: bytes, path: Path) -> Table:
    hint = "Correct the file in an editor."
    if len(data) > FILE_LIMIT:
        raise Refusal(f"{path}: it is over the limit of 1 MiB.", hint)
    try:
        text = decode(data)
    except ValueError as error:
        raise Refusal(f"{path}: {error}.", "Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path}: {error}{_quote_line(text, str(error))}", hint) from None


def plain_key(written: str) -> str:
    return written.lower().replace("-", "_")


def _quote_line(text: str, error: str) -> str:
    """The line, and any character at the fault that only looks like a space, quote or sign."""
    from learnctl_learning.redaction import redact  # slow to import, and every command loads this

    lines = text.rstrip("\r\n").split("\n")
    place = re.search(r"at line (\d+), column (\d+)", error)
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1].rstrip("\r")
    at = line[int(place[2]) - 1 :][:1] if place else ""
    # A closing curly quote is read as part of the text, so the fault is found only after it.
    odd = at if not at.isascii() else next(iter(re.findall("[“”‘’＂]", line.partition("#")[0])), "")
    quoted = f": {clip(redact(line), 120)}"
    if not odd:
        return quoted
    name = f"U+{ord(odd):04X} {unicodedata.name(odd, '')}".strip()
    return f"{quoted} (it has {name}, where TOML takes only ASCII)"


def parse(data: bytes, path: Path) -> Config:
    hint = "Correct the file, or use `learnctl config set KEY VALUE` or `config unset KEY`."
    table = parse_toml(data, path)
    try:
        projects = _table(table.pop("projects", {}), "projects")
        return Config(
            _settings(table, "", PROJECT_ONLY, 'only be set for one project, under [projects."…"]'),
            {
                name.strip(): _settings(value, f'projects."{name}".', GLOBAL_ONLY, "only be global")
                for name, value in projects.items()
            },
        )
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path}: {error}.", hint) from None


def _settings(value: object, prefix: str, barred: tuple[str, ...], rule: str) -> Table:
    table: Table = _check(value, inspect.type_info(Settings), prefix.rstrip("."))
    for key in barred:
        outer, _, inner = key.partition(".")
        if outer in table and (not inner or inner in table[outer]):
            raise ValueError(f"{prefix}{key} can {rule}")
    return table


def _check(value: Any, kind: inspect.Type, key: str) -> Any:
    """The value, cleaned of letter case and stray spaces where they mean nothing."""
    match kind:
        case inspect.UnionType(types):
            return _check(value, next(t for t in types if t != inspect.NoneType()), key)
        case inspect.StructType(fields=fields):
            return _check_fields(_table(value, key), fields, f"{key}." if key else "")
        case inspect.DictType(value_type=inner):
            return {k: _check(v, inner, f'{key}."{k}"') for k, v in _table(value, key).items()}
        case inspect.VarTupleType(item_type=inner):
            if isinstance(value, list):
                return [_check(item, inner, key) for item in value]
            allowed = 'a list, such as ["a", "b"]'
        case inspect.LiteralType(values):
            if str(value).strip().lower() in values:
                return value.strip().lower()
            allowed = ", ".join(f'"{choice}"' for choice in values)
        case inspect.IntType(ge=least, le=most) | inspect.FloatType(ge=least, le=most):
            whole = isinstance(kind, inspect.IntType)
            if type(value) in (int, float) and least <= value <= most and not (whole and value % 1):
                return int(value) if whole else value
            allowed = f"a {'whole number' if whole else 'number'} from {least} to {most:,}"
        case inspect.BoolType():
            if isinstance(value, bool):
                return value
            allowed = "true, false"
        case _:
            if isinstance(value, str):
                return value.strip()
            allowed = "text in quotes"
    raise ValueError(f"{key} is {msgspec.json.encode(value).decode()[:60]}; allowed: {allowed}")


def _check_fields(table: Table, fields: tuple[inspect.Field, ...], prefix: str) -> Table:
    known = {field.name: field for field in fields}
    checked = {}
    for written, value in table.items():
        name = plain_key(written)
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            guess = f" (did you mean {near[0]}?)" if near else ""
            raise ValueError(f"{prefix}{written} is no key{guess}; allowed: {', '.join(known)}")
        if name in checked:
            raise ValueError(f"{prefix}{name} is set twice")
        checked[name] = _check(value, known[name].type, prefix + name)
    for field in fields:
        if field.required and field.name not in checked:
            raise ValueError(f"{prefix}{field.name} is missing")
    return checked


def _table(value: object, key: str) -> Table:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table, written [{key}]")
    return value


def _merge(base: Table, overrides: Table) -> Table:
    return base | {
        key: _merge(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in overrides.items()
    }
