"""Skills and plugins where Claude Code looks for them."""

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
