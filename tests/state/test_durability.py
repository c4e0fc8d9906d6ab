"""macOS's `fsync` stops at the drive's cache, and `F_FULLFSYNC` does not."""

import errno
import fcntl
import os

import pytest

from learnctl_state.database import Database
from learnctl_state.files import FileState, sync_folders, write_state
from learnctl_state.ruled_out import RuledOut

FULL = 51


@pytest.mark.parametrize("supported", [True, False])
def test_files_and_folders_are_synced_in_full_where_the_volume_can(root, monkeypatch, supported):
    synced = []

    def control(descriptor, command):
        if not supported:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        synced.append(command)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append("fsync"))
    write_state(root / "file", FileState(b"text"))
    sync_folders([root / "file"])
    RuledOut(root / "ruled-out.txt").add("item", ["a"])
    assert synced == [FULL if supported else "fsync"] * 3


def test_sqlite_is_told_to_sync_in_full(root):
    db = Database(root / "db")
    assert db.value("PRAGMA fullfsync") == 1
    db.close()
