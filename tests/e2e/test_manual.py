"""The README and the docs say what is so."""

import re

import click
import pytest
from markdown_it import MarkdownIt

from tests.releases.interface import commands, options
from tests.support.packaging import copy_checkout, fresh_home, installs, pip_variables, run
from tests.support.sandbox import ROOT

PAGES = [ROOT / "README.md", ROOT / "sample/README.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def examples(page):
    """Each command, and a pattern for its output. In that, a line of `…` is any lines."""
    for block in (token for token in tokens(page) if token.type == "fence"):
        if block.info == "sh":
            yield from ((line, ".*") for line in block.content.splitlines())
        else:
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.content):
                yield command, ".*".join(map(re.escape, shown.split("…\n")))


@installs
def test_the_readmes_commands_do_what_it_shows_in_a_fresh_home(box):
    checkout = copy_checkout(box, "checkout")
    fresh_home(box, "newcomer")
    del box.env["ANTHROPIC_API_KEY"]
    env = pip_variables() | {
        "PATH": f"{box.home}/.local/bin:{box.env['PATH']}",
        "COLUMNS": "100",
        "PYTEST_ADDOPTS": "tests/learning/lessons/test_similarity.py",  # not all of them over again
    }
    found = list(examples(ROOT / "README.md"))
    assert [command.split()[0] for command, _ in found[:2]] == ["scripts/install", "scripts/test"]
    for command, pattern in found:
        said = run(box, "bash", "-c", command, env=env, cwd=checkout)
        assert re.fullmatch(pattern, said, re.DOTALL), f"{command}\n{said}"
    assert box.git("status", "--short", cwd=checkout) == ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for link in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_every_command_and_option_is_documented():
    spans = re.findall(r"`([^`]+)`", (ROOT / "docs/commands.md").read_text())
    for words, command in commands():
        if not isinstance(command, click.Group):
            usage = " ".join(span for span in spans if f"{span} ".startswith(f"{words} "))
            flags = {max(option.opts, key=len) for option in options(command)}
            assert usage, words
            assert flags - {"--json", "--project", "--all"} <= {*re.findall(r"--[\w-]+", usage)}
