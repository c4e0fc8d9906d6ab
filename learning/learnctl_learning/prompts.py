"""Prompts are Markdown files, kept beside the code that checks their replies."""

from importlib import import_module
from pathlib import Path


def load(package: str | None, name: str) -> str:
    """`NAME.md` in a package. `{legend}` in it becomes the account of how turns are shown."""
    return _read(package, name).replace("{legend}", _read("learnctl_learning.excerpts", "excerpt"))


def _read(package: str | None, name: str) -> str:
    return Path(import_module(package or "").__path__[0], f"{name}.md").read_text("utf-8").strip()
