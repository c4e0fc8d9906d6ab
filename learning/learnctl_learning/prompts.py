"""Prompts are Markdown files, kept beside the code that checks their replies."""

from importlib import import_module
from pathlib import Path


def load(package: str | None, name: str, *writing: str) -> str:
    """Read `NAME.md` in a package. `{writing}` in it stands for the files named in `writing`,
    and `{legend}` for the account of how turns are shown.
    """
    shared = "\n\n".join(_read(package, each) for each in writing)
    text = _read(package, name).replace("{writing}", shared)
    return text.replace("{legend}", _read("learnctl_learning.excerpts", "excerpt"))


def _read(package: str | None, name: str) -> str:
    return Path(import_module(package or "").__path__[0], f"{name}.md").read_text("utf-8").strip()
