import json
import os
import shutil

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.skills import (
    AdoptSkill,
    ArchiveSkill,
    DiffSkill,
    ListSkills,
    RestoreSkill,
    ShowSkill,
)
from learnctl_state.skills import folders
from tests.support.sandbox import tree, write
from tests.support.skills import append, fork, improve, install_plugin, overlay, write_skill

pytestmark = pytest.mark.anyio


async def test_a_fork_is_the_whole_folder_with_its_modes_and_links(h):
    original = h.claude / "skills/My Deploy"
    write(original / "SKILL.md", b"\xef\xbb\xbf---\r\nname: [\r\n---\r\n# \x8e\xe8\x8f\x87\r\n")
    write(original / "bin/run.sh", "#!/bin/sh\n").chmod(0o750)
    write(original / "logo.png", bytes(range(256)))
    (original / "outside").symlink_to(write(h.root / "private/key", "private").parent)
    (original / "loop").symlink_to("loop")
    copy = await fork(h, "my deploy")
    assert (copy.name, tree(copy)) == ("My Deploy", tree(original))
    assert (copy / "bin/run.sh").stat().st_mode & 0o777 == 0o750
    assert (copy / "outside").readlink() == h.root / "private"
    provenance = h.folder("global") / "provenance/My Deploy"
    assert tree(provenance / "base") == tree(original)
    record = json.loads((provenance / "record.json").read_text())["fork"]
    assert set(record["original"]) == {"SKILL.md", "bin/run.sh", "logo.png", "loop", "outside"}
    assert (record["copy"], len(record["headings"])) == (record["original"], 1)
    assert await overlay(h, "My Deploy") == ""


async def test_every_real_skill_forks_faithfully_and_takes_an_addition(h, corpus):
    for number, main in enumerate(sorted(corpus.glob("skills/**/SKILL.md"))):
        original = shutil.copytree(main.parent, h.claude / f"skills/{main.parent.name}-{number}")
        copy = await fork(h, original.name)
        assert tree(copy) == tree(original)
        improve(h, original.name, "ADDED")
        assert (copy / "SKILL.md").read_bytes().startswith(main.read_bytes())
        assert (await overlay(h, original.name)).endswith("From use\n\nADDED\n</learnctl>")


async def test_a_linked_skill_file_is_copied_so_that_nothing_writes_through_it(h):
    dotfiles = write_skill(h.root / "dotfiles/deploy")
    (h.claude / "skills/deploy").mkdir(parents=True)
    (h.claude / "skills/deploy/SKILL.md").symlink_to(dotfiles / "SKILL.md")
    append(await fork(h, "deploy") / "SKILL.md", "ADDED\n")
    assert "ADDED" not in (dotfiles / "SKILL.md").read_text()
    await h.ask(AdoptSkill(h.scope(), "deploy"))
    assert "ADDED" in (dotfiles / "SKILL.md").read_text()
    assert (h.claude / "skills/deploy/SKILL.md").is_symlink()


async def test_paths_work_in_the_fork_and_are_no_difference(h):
    root = install_plugin(h.claude)
    body = "${CLAUDE_PLUGIN_ROOT}/skills/ship/a.sh ${CLAUDE_PLUGIN_ROOT}/bin/b\n"
    write_skill(root / "skills/ship", body=body)
    text = (await fork(h, "acme:ship") / "SKILL.md").read_text()
    assert text.endswith(f"${{CLAUDE_SKILL_DIR}}/a.sh {root}/bin/b\n")
    assert (await h.ask(DiffSkill(h.scope(), "ship"))).diff == ""


async def test_a_folder_is_forked_up_to_the_size_limit_and_no_further(h, monkeypatch):
    original = write_skill(h.claude / "skills/deploy")
    os.truncate(write(original / "data", b""), 2**40)
    with pytest.raises(Refusal, match="over the limit for a skill"):
        await fork(h, "deploy")
    os.truncate(original / "data", 1)
    monkeypatch.setattr(folders, "FILE_LIMIT", 1)
    with pytest.raises(Refusal, match="over the limit for a skill"):
        await fork(h, "deploy")
    assert tree(h.library) == {}
    monkeypatch.setattr(folders, "FILE_LIMIT", 2)
    assert tree(await fork(h, "deploy")) == tree(original)


async def test_empty_folders_count_towards_the_limit_and_the_text_has_its_own(h, monkeypatch):
    original = write_skill(h.claude / "skills/deploy")
    write(original / "SKILL.md", "x" * (folders.MAIN_LIMIT + 1))
    with pytest.raises(Refusal, match=r"The text of .* is over the limit for a skill, 1 MiB"):
        await fork(h, "deploy")
    os.truncate(original / "SKILL.md", folders.MAIN_LIMIT)
    (original / "a/b").mkdir(parents=True)
    monkeypatch.setattr(folders, "FILE_LIMIT", 2)
    with pytest.raises(Refusal, match="2 files and folders"):
        await fork(h, "deploy")
    (original / "a/b").rmdir()
    assert tree(await fork(h, "deploy")) == tree(original)


async def test_what_editors_leave_behind_is_not_forked_delivered_or_adopted(h):
    original = write_skill(h.claude / "skills/deploy")
    write(original / ".SKILL.md.swo", "")
    copy = await fork(h, "deploy")
    assert os.listdir(copy) == ["SKILL.md"]
    for name in (".SKILL.md.swp", "SKILL.md~", "#SKILL.md#", ".#SKILL.md", "._SKILL.md"):
        write(copy / name, "left")
    assert await overlay(h, "deploy") == ""
    append(copy / "SKILL.md", "ADDED\n")
    await h.ask(AdoptSkill(h.scope(), "deploy"))
    assert sorted(os.listdir(original)) == [".SKILL.md.swo", "SKILL.md"]


async def test_a_new_mode_and_an_empty_file_are_differences(h):
    write(write_skill(h.claude / "skills/deploy") / "run.sh", "make\n").chmod(0o644)
    copy = await fork(h, "deploy")
    (copy / "run.sh").chmod(0o755)
    write(copy / "empty", "")
    assert (await h.ask(DiffSkill(h.scope(), "deploy"))).diff == (
        "empty: an empty file is new\nrun.sh: mode 644 is now 755\n"
    )
    assert f"- {copy}/run.sh" in await overlay(h, "deploy")


async def test_an_overlay_is_listed_and_called_as_its_original_is(h):
    write(h.claude / "skills/ship/SKILL.md", "---\nname: release\ndescription: Old\n---\nShip\n")
    main = await fork(h, "ship") / "SKILL.md"
    assert (await h.ask(ShowSkill(h.scope(), "ship"))).notes == []
    write(main, "---\nname: other\ndescription: New\n---\nShip\nADDED\n")
    shown = await h.ask(ShowSkill(h.scope(), "ship"))
    assert (shown.description, "ADDED" in await overlay(h, "release")) == ("Old", True)
    assert shown.notes == [
        "The fork's changes to the frontmatter have no effect until `learnctl skills adopt ship`."
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("---\nname: a\ndescription:\xa0Ship\n---\n".encode(), "is not valid YAML"),
        ("# 手順\n".encode("cp932"), "is not UTF-8"),
        ("# Steps\n".encode("utf-16"), "is not UTF-8"),
    ],
)
async def test_show_says_why_claude_code_misreads_a_skill(h, data, cause):
    write(h.claude / "skills/ship/SKILL.md", data)
    (note,) = (await h.ask(ShowSkill(h.scope(), "ship"))).notes
    assert cause in note


async def test_adopting_waits_until_the_original_is_there_and_in_utf8(h):
    main = write(h.claude / "skills/ship/SKILL.md", "# 手順\n".encode("cp932"))
    improve(h, "ship", "確認する")
    with pytest.raises(Refusal, match="not saved as UTF-8"):
        await h.ask(AdoptSkill(h.scope(), "ship"))
    main.unlink()
    with pytest.raises(Refusal, match="original of ship is gone"):
        await h.ask(AdoptSkill(h.scope(), "ship"))
    write(main, "# 手順\n")
    await h.ask(AdoptSkill(h.scope(), "ship"))
    assert main.read_text() == "# 手順\n\n## Learned: From use\n\n確認する\n"


async def test_an_unknown_name_gets_a_suggestion(h):
    write_skill(h.claude / "skills/deploy")
    with pytest.raises(Refusal, match="no skill") as refused:
        await fork(h, "../deploy")
    assert refused.value.hint == "Did you mean deploy?"


async def test_adopting_folds_in_the_fork_keeps_newer_edits_and_can_be_undone(h):
    original = write_skill(h.claude / "skills/deploy", body="See ~/.claude/skills/deploy/a.md\n")
    improve(h, "deploy", "GENERAL")
    improve(h, "deploy", "HERE", h.project_id)
    append(original / "SKILL.md", "NEWER\n")
    before = tree(original), tree(h.library)
    await h.ask(AdoptSkill(h.scope(), "deploy"))
    assert (
        (original / "SKILL.md")
        .read_text()
        .endswith(
            "See ~/.claude/skills/deploy/a.md\nNEWER\n\n"
            "## Learned: From use\n\nGENERAL\n\n## Learned: From use\n\nHERE\n"
        )
    )
    assert await overlay(h, "deploy") == ""
    await h.ask(Undo(h.scope()))
    assert (tree(original), tree(h.library)) == before


async def test_adopting_leaves_another_projects_addition_in_force_there_only(h):
    original, other = write_skill(h.claude / "skills/deploy"), h.repository("other")
    improve(h, "deploy", "GENERAL")
    improve(h, "deploy", "THERE", h.project_of(other).id)
    await h.ask(AdoptSkill(h.scope(), "deploy"))
    assert "THERE" not in (original / "SKILL.md").read_text()
    there = await overlay(h, "deploy", other)
    assert ("THERE" in there, "GENERAL" in there) == (True, False)


async def test_a_plugins_skill_is_never_adopted_into(h):
    write_skill(install_plugin(h.claude) / "skills/ship")
    improve(h, "acme:ship", "ADDED")
    with pytest.raises(Refusal, match="not a personal or project skill"):
        await h.ask(AdoptSkill(h.scope(), "acme:ship"))


async def test_archiving_twice_keeps_both_and_restores_the_later(h):
    write_skill(h.claude / "skills/deploy")
    for text in ("FIRST", "SECOND"):
        improve(h, "deploy", text, h.project_id)
        await h.ask(ArchiveSkill(h.scope(), "deploy"))
        assert await overlay(h, "deploy") == ""
    await h.ask(RestoreSkill(h.scope(), "deploy"))
    assert (await overlay(h, "deploy")).endswith("use\n\nSECOND\n</learnctl>")
    (kept,) = (await h.ask(ListSkills(h.scope(), archived=True))).skills
    assert (kept.name, kept.state) == ("deploy", "archived")


async def test_a_plugins_fork_is_restored_by_the_short_name_that_archived_it(h):
    write_skill(install_plugin(h.claude) / "skills/ship")
    (copy := await fork(h, "ship")).joinpath("SKILL.md").write_text("Ship\n")
    await h.ask(ArchiveSkill(h.scope(), "ship"))
    await h.ask(RestoreSkill(h.scope(), "ship"))
    assert (copy / "SKILL.md").read_text() == "Ship\n"


async def test_uses_and_what_went_wrong_come_from_the_transcripts(h):
    write_skill(h.claude / "skills/deploy")
    session = h.session().command("deploy").bash("make", error="no rule").agent()
    session.user("No, that's wrong, use just instead").agent()
    session.user("Ship it").tool("Skill", {"skill": "deploy"})
    shown = await h.ask(ShowSkill(h.scope(), "deploy"))
    assert (shown.uses, shown.failures, shown.corrections) == (2, 1, 1)
    assert shown.last_used_at == h.clock()


async def test_a_file_name_that_is_not_utf8_is_named_in_the_refusal(h):
    write(write_skill(h.claude / "skills/deploy") / os.fsdecode("手順.md".encode("cp932")), "")
    with pytest.raises(Refusal, match=r"\.md' in .*deploy is not UTF-8"):
        await fork(h, "deploy")
