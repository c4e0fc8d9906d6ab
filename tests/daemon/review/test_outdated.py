"""Instructions that name what is gone, and sections that belong in a rule."""

import pytest

from tests.support.review import approve, listed, reject, show, undo
from tests.support.sandbox import write
from tests.support.skills import write_skill

LONG = "The {} has every service keep its own queue, retry twice, log errors and report metrics."
DELETED = ["scripts/deploy.sh", "docs/plans/a.md", "lib/util.py", "dist/app.js"]


@pytest.fixture
def rules(h):
    """A repository that has lost some files and a skill, and has renamed one file."""
    for name in [*DELETED, "scripts/test.sh", "docs/api.md", "web/lib/util.py", "web/run.sh"]:
        write(h.project / name, f"This is {name}\n")
    write(h.project / "package.json", {"scripts": {"build": "tsc"}})
    write(h.project / "web/package.json", {"scripts": {"serve": "vite"}})
    write(h.project / "Makefile", "check:\n\ttrue\n")
    write_skill(h.project / ".claude/skills/ship")
    h.git("add", ".")
    h.git("commit", "-qm", "add")
    h.git("rm", "-rq", *DELETED, ".claude/skills/ship")
    h.git("mv", "docs/api.md", "docs/http.md")
    write(h.project / ".gitignore", "dist/\n")
    h.git("commit", "-qm", "remove")
    h.configure(model={"backend": "none"})
    h.known_project()
    return h.project / "CLAUDE.md"


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("- Deploy with `scripts/deploy.sh`.\n", ""),
        ("- デプロイは`./scripts/deploy.sh`で行う。\n", ""),
        ("- Be brief. Deploy with scripts/deploy.sh.\n", "- Be brief.\n"),
        ("- The API: @docs/api.md ($1)\n", "- The API: @docs/http.md ($1)\n"),
        ("- See [the guide](docs/guide.md).\n", ""),
        (f"- {LONG.format('[guide](docs/guide.md#top)')}\n", f"- {LONG.format('guide')}\n"),
        ("- Lint with `npm run lint`.\n", ""),
        ("```sh\nmake lint  # style\nmake check\n```\n", "```sh\nmake check\n```\n"),
        ("- Release with /ship.\n", ""),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
async def test_a_line_that_names_what_is_gone_is_offered_mended(h, rules, line, mended, saved):
    write(rules, saved(f"# App\n\n{line}- Be kind.\n"))
    await approve(h)
    assert rules.read_bytes().decode() == saved(f"# App\n\n{mended}- Be kind.\n")
    assert await listed(h) == []


async def test_what_need_not_exist_raises_no_alarm(h, rules):
    lines = [
        "Save plans in `docs/plans/`.",
        "`scripts/deploy.sh` was removed, so ask first.",
        "The bundle is `dist/app.js`, and helpers are in `lib/util.py`.",
        "Start it with `./run.sh`, `npm run serve` or `make check`, and make sure that it works.",
        "See `docs/<topic>.md`, `src/**/*.ts`, `~/notes/todo.md` and https://x.org/docs/api.md.",
        "Use input/output, `@scope/pkg`, `origin/main`, `net/http` and /compact.",
        "<!-- See docs/guide.md -->",
    ]
    write(rules, "\n\n".join(lines))
    assert await listed(h) == []


async def test_a_line_that_says_more_is_only_pointed_out_and_only_once(h, rules):
    write(rules, "Run `scripts/test.sh` and then `scripts/deploy.sh`.\n")
    shown = await show(h)
    assert (shown.title[:25], shown.diff) == ("Check line 1 of CLAUDE.md", "")
    assert shown.reason.startswith("scripts/deploy.sh was removed in commit ")
    await reject(h)
    assert await listed(h) == []


async def test_the_offer_follows_the_file_and_goes_when_the_path_is_back(h, rules):
    write(rules, "- Deploy with `scripts/deploy.sh`.\n")
    await listed(h)
    write(rules, "- Be kind.\n- Deploy with `scripts/deploy.sh`.\n")
    assert (await show(h)).state == "waiting"
    write(h.project / "scripts/deploy.sh", "")
    assert await listed(h) == []


WEB = "## Web\r\n\r\nUse  $1 hooks.\r\n\r\n### Style\r\n\r\n- No <!-- x --> CSS.\r\n"
TEXT = f"# App\r\n\r\n{WEB}\r\n## Docs\r\n\r\n@docs/http.md\r\n"


async def moved(h, rules, **fields):
    write(rules, TEXT)
    h.configure(autonomy="full", model={"backend": "anthropic"})
    move = {"file": "CLAUDE.md", "heading": "Web", "paths": ["web/**"], "reason": "Only the web."}
    h.model.answer("section_moves", [move | fields])
    h.session().chat("add a page", "from now on use hooks")
    assert (await h.run_pass("propose")).outcome == "done"


async def test_a_section_moves_into_a_scoped_rule_word_for_word(h, rules):
    await moved(h, rules)
    await approve(h)
    rule = h.project / ".claude/rules/web.md"
    assert rule.read_bytes().decode() == f'---\r\npaths: ["web/**"]\r\n---\r\n\r\n{WEB}'
    assert rules.read_bytes().decode() == TEXT.replace(f"{WEB}\r\n", "")
    await undo(h)
    assert (rules.read_bytes().decode(), rule.exists()) == (TEXT, False)


@pytest.mark.parametrize(
    "fields",
    [{"heading": each} for each in ("App", "Docs", "Other")]
    + [{"paths": each} for each in ([], ["**/*"], ["ios/**"], ["../web/**"])],
)
async def test_a_move_that_would_change_what_is_loaded_is_dropped(h, rules, fields):
    await moved(h, rules, **fields)
    assert await listed(h) == []
