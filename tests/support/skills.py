"""Skills and plugins where Claude Code looks for them."""

from pathlib import Path

from learnctl_learning.skills.authoring import Addition
from learnctl_protocol.messages.skills import ForkSkill, ListSkills
from learnctl_state.history import operations
from learnctl_state.skills import forks, inventory
from tests.support.mock_api import say, tool
from tests.support.sandbox import write

STEPS = "".join(
    f"\n## {title}\n\n" + f"{title} with care, and check the result before you go on.\n" * 4
    for title in ("Build", "Test", "Push")
)


def write_skill(folder, marker="original", body=STEPS):
    head = f"---\nname: {folder.name}\ndescription: DESC-{marker}\n---\n"
    write(folder / "SKILL.md", f"{head}BODY-{marker}\n{body}")
    return folder


def install_plugin(claude, version="1.0.0", *, enabled=True):
    """Register the plugin `acme` as Claude Code does. Returns its folder."""
    root = claude / "plugins/cache/market/acme" / version
    write(root / ".claude-plugin/plugin.json", {"name": "acme", "version": version})
    install = {"scope": "user", "installPath": str(root), "version": version}
    installed = {"version": 2, "plugins": {"acme@market": [install]}}
    write(claude / "plugins/installed_plugins.json", installed)
    write(claude / "settings.json", {"enabledPlugins": {"acme@market": enabled}})
    return root


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


async def fork(h, name, cwd=None):
    """`skills fork`. Returns the fork's folder."""
    return Path((await h.ask(ForkSkill(h.scope(cwd), name))).path)


async def states(h, cwd=None):
    return {each.name: each.state for each in (await h.ask(ListSkills(h.scope(cwd)))).skills}


async def overlay(h, name, cwd=None):
    """What the hook adds, which must be the same whether the skill is called or typed."""
    session = h.session(cwd)
    called = await h.context(session, "PostToolUse", tool_name="Skill", tool_input={"skill": name})
    assert called == await h.context(session, "UserPromptExpansion", command_name=name)
    return called


def change(h, stage, *arguments):
    """Apply one of the library's staging functions as an operation."""
    changes = h.changes()
    result = stage(changes, *arguments)
    operations.apply(changes, "user", h.project_id, "test")
    return result


def listed(h):
    return inventory.inventory(h.store, h.known_project())


def improve(h, name, text, project="global"):
    change(h, forks.improve, inventory.find(listed(h), name), Addition("From use", text), project)


def told(claude, name, **options):
    """All that the model is sent when it calls a skill, and when the person types it."""
    claude.box.model.script("CALL", say(tool("Skill", skill=name)), say("done"))
    called = claude.ask("CALL", "--allowedTools", "Skill", **options)[-1].text
    return called, claude.ask(f"/{name}", **options)[-1].text


def original_of(claude, origin):
    box = claude.box
    if origin != "plugin":
        home = box.claude if origin == "personal" else box.project / ".claude"
        return "ship", write_skill(home / "skills/ship")
    market = box.root / "market"
    plugins = [{"name": "acme", "source": "./acme"}]
    listing = {"name": "market", "owner": {"name": "dev"}, "plugins": plugins}
    write(market / ".claude-plugin/marketplace.json", listing)
    write(market / "acme/.claude-plugin/plugin.json", {"name": "acme"})
    original = write_skill(market / "acme/skills/ship")
    claude.run("plugin", "marketplace", "add", market)
    claude.run("plugin", "install", "acme@market")
    return "acme:ship", original
