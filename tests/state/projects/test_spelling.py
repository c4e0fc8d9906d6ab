"""One folder under each spelling that macOS takes for it."""

import os
import unicodedata

import pytest

from learnctl_state.config import Config
from learnctl_state.repositories.resolver import Resolver

NAME = "プロジェクト"
NFC, NFD = (unicodedata.normalize(form, NAME) for form in ("NFC", "NFD"))


@pytest.fixture
def apfs(root, monkeypatch):
    """Below `root`, a name is found in any letter case and Unicode form, and listed as made."""

    def plain(name):
        return unicodedata.normalize("NFC", name).casefold()

    def found(path):
        if not str(path).startswith(f"{root}/"):
            return path
        folder, name = os.path.split(path)
        folder = found(folder)
        names = listdir(folder) if os.access(folder, os.X_OK) else []
        return os.path.join(folder, next((n for n in names if plain(n) == plain(name)), name))

    listdir = os.listdir
    for name in ("stat", "lstat", "listdir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real, **more: real(found(path), **more))
    return root


def excludes(pattern, cwd):
    return Config({"exclude": [str(pattern)]}).excludes(Resolver().resolve(str(cwd)), str(cwd))


@pytest.mark.parametrize("written", [NFC, NFD])
@pytest.mark.parametrize("reported", [NFC, NFD])
def test_either_unicode_form_is_the_folder(root, written, reported):
    (root / NFD / "src").mkdir(parents=True)
    assert Resolver().resolve(str(root / reported)) == Resolver().resolve(str(root / NFD))
    for pattern in (root / written, written, f"{written[:3]}*"):
        assert excludes(pattern, root / reported / "src")
    assert excludes(root / "gone" / written, root / "gone" / reported)


def test_letter_case_does_not_count_where_the_volume_ignores_it(apfs):
    (apfs / "Work/App").mkdir(parents=True)
    project = Resolver().resolve(str(apfs / "work/app"))
    assert (project, project.name) == (Resolver().resolve(str(apfs / "Work/App")), "App")
    for pattern in (apfs / "work", "WORK", apfs / "w*/app"):
        assert excludes(pattern, apfs / "Work/App")
    assert excludes(apfs / "Work/Gone", apfs / "work/gone")
    assert Config({}, {str(apfs / "WORK/app"): {"excluded": True}}).excludes(project)


def test_letter_case_counts_where_the_volume_has_both(root):
    (root / "Work").mkdir()
    if (root / "work").exists():
        pytest.skip("this volume ignores letter case")
    (root / "work").mkdir()
    assert not excludes(root / "work", root / "Work")
    assert Resolver().resolve(str(root / "work")) != Resolver().resolve(str(root / "Work"))
