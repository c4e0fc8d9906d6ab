import pytest

from learnctl_learning.skills.authoring import Addition
from learnctl_protocol.errors import Refusal
from learnctl_state.repositories.resolver import GLOBAL
from learnctl_state.skills import forks, inventory, library, links
from tests.support.sandbox import tree, write
from tests.support.skills import change, install_plugin, listed, write_skill

pytestmark = pytest.mark.anyio


async def test_the_inventory_knows_each_origin_owner_and_precedence(h):
    write_skill(h.claude / "skills/deploy")
    write_skill(h.project / ".claude/skills/deploy")
    write(h.project / ".claude/commands/git/push.md", "# Push it\n")
    write_skill(install_plugin(h.claude) / "skills/lint")
    write_skill(h.folder("global") / "skills/mine")
    change(h, library.create, h.project_id, "agent", "Helper", "Use to help", ["Help"])
    assert [(s.name, s.origin, s.owner, s.state, s.description) for s in listed(h)] == [
        ("acme:lint", "plugin", "plugin", "active", "DESC-original"),
        ("deploy", "personal", "user", "active", "DESC-original"),
        ("deploy", "project", "user", "hidden", "DESC-original"),
        ("git:push", "project", "user", "active", "Push it"),
        ("helper", "learned", "learnctl", "active", "Use to help"),
        ("mine", "library", "user", "active", "DESC-original"),
    ]


async def test_a_new_name_neither_escapes_the_library_nor_hides_a_projects_skill(h):
    write_skill(h.project / ".claude/skills/Deploy")
    listed(h)
    place = change(h, library.create, "global", "skill", "../../deploy", "Use to ship", ["Ship"])
    assert place.path == h.folder("global") / "skills/deploy-2"


async def test_the_first_improvement_forks_and_archiving_is_undone_by_restoring(h):
    original = write_skill(h.claude / "skills/deploy")
    before = tree(original)
    change(h, forks.improve, listed(h)[0], Addition("Tags", "Push tags."), "global")
    change(h, forks.improve, listed(h)[0], Addition("Here", "Use staging."), h.project_id)
    text = inventory.effective_text(h.store, listed(h)[0], h.project_id)
    assert all(part in text for part in ("BODY-original", "Push tags.", "Use staging."))
    assert "staging" not in inventory.effective_text(h.store, listed(h)[0], "other")
    assert tree(original) == before

    held = tree(h.library)
    change(h, library.archive, listed(h)[0])
    assert not listed(h)[0].forked
    change(h, library.restore, inventory.archived(h.store, GLOBAL)[0])
    assert tree(h.library) == held
    with pytest.raises(Refusal, match="no skill"):
        inventory.find(inventory.archived(h.store, GLOBAL), "deploy")


async def test_removing_all_links_leaves_the_repository_as_it_was(h):
    listed(h)
    before = tree(h.project)
    change(h, library.create, h.project_id, "skill", "ship", "Use to ship", ["Ship"])
    assert (h.project / ".claude/skills/ship/SKILL.md").is_file()
    assert h.git("status", "--short") == ""
    assert links.remove_all(h.paths) == [h.project / ".claude/skills/ship"]
    assert not (h.project / ".claude").exists()
    exclude = next(path for path in before if path.name == "exclude")
    assert tree(h.project)[exclude] == before[exclude]
