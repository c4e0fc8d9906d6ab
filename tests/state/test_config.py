from pathlib import Path

import pytest

from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.status import Status
from learnctl_state import config
from learnctl_state.repositories.resolver import Project
from tests.support.sandbox import ROOT, write

APP = Project("98d9fc12e020", "app", "/src/app", "github.com/acme/app")
OTHER = Project("000000000000", "other", "/src/other")


def parse(text):
    return config.parse(text if isinstance(text, bytes) else text.encode(), Path("config.toml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preset = "fast"', 'preset is "fast"; allowed: "aggressive", "gentle", "standard"'),
        ("enabled = 1", "enabled is 1; allowed: true, false"),
        ("[limits]\ndaily_usd = -1", "limits.daily_usd is -1; allowed: a number from 0"),
        ("[limits]\ndaily_usd = nan", "limits.daily_usd is"),
        ("[limits]\ndaily_tokens = 1.5", "allowed: a whole number"),
        ('[limits]\ndaily_usd = "2"', 'limits.daily_usd is "2"; allowed: a number'),
        (
            "[model]\nbackand = 1",
            "model.backand is no key (did you mean backend?); allowed: backend",
        ),
        ('model = "x"', "model must be a table"),
        ('exclude = "x"', "allowed: a list"),
        ("[model.prices.m]\ninput = 1", 'model.prices."m".output is missing'),
        ('[projects."a".passes]\ntidy = "yes"', 'projects."a".passes.tidy is "yes"'),
        ('[projects."a".limits]\ndaily_usd = 9', "daily_usd can only be global"),
        ("allow_instruction_edits = true", "can only be set for one project"),
        ("preset = standard", "line 1"),
        ('preset = "gentle"'.encode("utf-16"), "not saved as UTF-8"),
        ("#" * 2**21, "over the limit of 1 MiB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_error_names_the_file_the_key_and_what_is_allowed(text, message):
    with pytest.raises(Refusal) as refused:
        parse(text)
    assert refused.value.message.startswith("config.toml: ")
    assert message in refused.value.message


def test_a_file_as_people_save_it_reads_like_a_clean_one():
    clean = parse('preset = "gentle"\n[limits]\ndaily_usd = 1.0\n')
    saved = parse('\ufeffPreset = " Gentle "  \r\n\r\n[Limits]\r\n  daily-usd=1\r\n')
    assert saved.settings == clean.settings


@pytest.mark.parametrize(
    "name", ["github.com/acme/app", "git@github.com:Acme/App.git", "/src/app/", APP.id]
)
def test_off_everywhere_but_here(name):
    loaded = parse(f'enabled = false\n[passes]\nscout = false\n[projects."{name}"]\nenabled = true')
    assert (loaded.of(APP).enabled, loaded.of(OTHER).enabled) == (True, False)
    assert loaded.of(APP).passes.scout is False


@pytest.mark.parametrize(
    ("preset", "pace"),
    [("gentle", (4, 6, 24)), ("standard", (2, 12, 48)), ("aggressive", (1, 24, 96))],
)
def test_presets(preset, pace):
    found = parse(f'preset = "{preset}"').settings.pace
    assert (found.distill_hours, found.deep_runs, found.observe_runs) == pace


def test_exclusion_by_path_name_or_project():
    assert parse('exclude = ["/src"]').excludes(APP)
    assert parse('exclude = ["ap*"]').excludes(APP)
    assert parse('[projects."/src/app"]\nexcluded = true').excludes(APP)
    assert parse("").excludes(APP, "/home/dev/.claude-mem/x")
    assert not parse('exclude = ["/src/ap", "pp"]').excludes(APP)


async def test_a_broken_reload_leaves_the_last_good_config_in_force(h):
    h.configure(preset="gentle")
    assert h.in_force().preset == "gentle"
    write(h.paths.config, 'preset = "warp"')
    (problem,) = (await h.ask(Status(h.scope()))).problems
    assert f'{h.paths.config}: preset is "warp"' in problem.message
    assert h.in_force().preset == "gentle"
    h.configure(preset="aggressive")
    assert (await h.ask(Status(h.scope()))).problems == []


def test_the_manual_names_every_key():
    def keys(struct, prefix=""):
        for name in struct.__struct_fields__:
            value = getattr(struct, name)
            nested = hasattr(value, "__struct_fields__")
            yield from keys(value, f"{name}.") if nested else [prefix + name]

    manual = (ROOT / "docs/configuration.md").read_text()
    assert [key for key in keys(parse("").settings) if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('preset\u3000= "gentle"', "U+3000 IDEOGRAPHIC SPACE"),
        ('preset =\xa0"gentle"  # 静か', "U+00A0 NO-BREAK SPACE"),
        ("preset = “gentle”", "U+201C LEFT DOUBLE QUOTATION MARK"),
        ('preset = "gentle”', "U+201D RIGHT DOUBLE QUOTATION MARK"),
        ('exclude = ["仕事"、"秘密"]', "U+3001 IDEOGRAPHIC COMMA"),
        ("backfill_days = １４", "U+FF11 FULLWIDTH DIGIT ONE"),
        ("preset = gentle  # 静か", None),
    ],
)
@pytest.mark.parametrize("end", ["", "\n", "\r\n# end\r\n"])
def test_a_syntax_error_quotes_the_line_and_names_a_look_alike(line, named, end):
    with pytest.raises(Refusal) as refused:
        parse(f"# 設定\n{line}{end}")
    assert f": {line}" in refused.value.message
    assert named in refused.value.message if named else "U+" not in refused.value.message


def test_a_quoted_line_holds_no_secret():
    with pytest.raises(Refusal) as refused:
        parse(f"api_key = sk-ant-api03-{'aB3' * 30}")
    assert "aB3" not in refused.value.message
