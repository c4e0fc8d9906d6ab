"""Folders whose project the daemon cannot see for itself."""

import shutil

from tests.support.sandbox import wait_for, write
from tests.support.service import fake_launchctl, program

REMOTE = "git@github.com:acme/shop.git"
# As reported of a LaunchAgent: a protected folder can be stat'ed, and not opened or listed.
PROTECTED = """
import errno, sys
def guard(event, arguments):
    if event in ("open", "os.listdir", "os.scandir", "os.mkdir", "os.symlink", "subprocess.Popen"):
        if "/Documents" in str(arguments[:2]):
            raise PermissionError(errno.EPERM, "Operation not permitted", str(arguments[0]))
sys.addaudithook(guard)
"""


def test_a_failing_git_is_not_taken_for_no_remote(box):
    shop, secret = box.repository("shop", REMOTE), box.repository("secret", "example.com:a/secret")
    box.configure(projects={"example.com/a/secret": {"excluded": True}})
    licence = write(box.root / "unaccepted", "")
    refusal = "echo You have not agreed to the Xcode license. >&2; exit 69"
    program(box, "git", f'if [ -e {licence} ]; then {refusal}; fi; exec {shutil.which("git")} "$@"')
    box.session(shop).chat("zebra in the shop")
    box.session(secret).chat("zebra in secret")

    said = box.emit(box.session(shop).payload("SessionStart"))["systemMessage"]
    assert "git exits with 69: You have not agreed to the Xcode license." in said
    assert "git exits with 69" in box.run("remember", "Use pnpm.", cwd=shop, code=1).stderr
    assert box.json("search", "zebra", "--all")["hits"] == []
    assert "git exits with 69" in box.json("status", cwd=shop)["problems"][0]["message"]

    licence.unlink()
    hits = box.json("search", "zebra", "--all")["hits"]
    assert [(hit["text"], hit["project_name"]) for hit in hits] == [("zebra in the shop", "shop")]
    assert box.json("status")["problems"] == []


def test_a_project_in_a_protected_folder_is_served_and_doctor_has_the_cure(box):
    fake_launchctl(box)
    write(box.root / "site/sitecustomize.py", PROTECTED)
    shop = box.repository("home/Documents/shop", REMOTE)
    box.session(shop).chat("zebra before the install")
    assert "1 session in 1 project, nothing unread" in box.run("install", "--yes").stdout
    box.run("remember", "Use pnpm.", cwd=box.repository("clone", REMOTE))

    box.run("stop")
    box.run("start")
    session = box.session(shop)
    told = box.emit(session.payload("SessionStart", source="startup"))
    assert "Use pnpm." in told["hookSpecificOutput"]["additionalContext"]
    assert "systemMessage" not in told
    session.chat("zebra afterwards")
    wait_for(lambda: box.json("status")["transcripts"]["sessions"] == 2)
    assert len(box.json("search", "zebra", cwd=shop)["hits"]) == 2

    (check,) = (c for c in box.json("doctor", code=None)["checks"] if c["name"] == "folders")
    assert ("~/Documents/shop" in check["message"], "Full Disk" in check["fix"]) == (True, True)
    box.run("run-now", cwd=shop)
    box.run("review", "list", cwd=shop)
    assert [entry["exception"] for entry in box.log() if "exception" in entry] == []
