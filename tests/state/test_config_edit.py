import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_protocol.errors import Refusal
from learnctl_state import config
from learnctl_state.config_edit import ConfigFile, parse_key, readings
from tests.support.sandbox import write

SETTINGS = [
    ("enabled", "false"),
    ("model.fast", '"f"'),
    ("model.deep", '"d"'),
    ("model.prices.m", "{input = 1, output = 2}"),
    ("limits.daily_usd", "1.5"),
    ('projects."a.b/c".enabled', "true"),
    ('projects."a.b/c".passes.tidy', "true"),
    ('projects."/d".passes.tidy', "false"),
]


def after(tmp_path, text, key, value):
    path = write(tmp_path / "config.toml", text)
    file = ConfigFile(path)
    file.set(parse_key(key), *readings(value))
    file.save()
    return path.read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "key", "value", "expected"),
    [
        ("", "limits.daily_usd", "0.5", "[limits]\ndaily_usd = 0.5\n"),
        (
            '# 設定\npreset = "gentle"  # why',
            "preset",
            "standard",
            '# 設定\npreset = "standard"  # why\n',
        ),
        ("[Limits]\nDaily-USD = 1\n", "limits.daily_usd", "3", "[Limits]\nDaily-USD = 3\n"),
        ("\ufeff# a\r\n", "enabled", "False", "\ufeff# a\r\nenabled = false\r\n"),
        (
            "[passes]\ntidy = true\n",
            "enabled",
            "false",
            "enabled = false\n\n[passes]\ntidy = true\n",
        ),
        ("", "model.deep", "123", '[model]\ndeep = "123"\n'),
        ("", "model.deep", 'a"\nenabled = false', '[model]\ndeep = "a\\"\\nenabled = false"\n'),
        ("", 'skills."Acme:A-b".autonomy', "full", '[skills."Acme:A-b"]\nautonomy = "full"\n'),
        ('preset = "x"\nreflect = "y"\n', "preset", "gentle", 'preset = "gentle"\nreflect = "y"\n'),
    ],
)
def test_only_that_setting_changes(tmp_path, before, key, value, expected):
    assert after(tmp_path, before, key, value) == expected


@pytest.mark.parametrize(
    "before",
    [
        'model.fast = "f"\nenabled = true\n',
        'model = {fast = "f"}\n',
        '[model]\nfast = "f"\n[passes]\ntidy = true\n[model.prices.x]\ninput = 1\noutput = 1\n',
    ],
)
def test_a_table_can_be_written_in_any_of_tomls_ways(tmp_path, before):
    text = after(tmp_path, before, "model.deep", "d")
    text = after(tmp_path, text, "model.prices.m", "{input = 1, output = 2}")
    model = config.parse(text.encode(), tmp_path).settings.model
    assert (model.fast, model.deep, model.prices["m"].output) == ("f", "d", 2)


@given(st.permutations(SETTINGS), st.integers(0, len(SETTINGS)))
def test_settings_added_to_a_file_of_dotted_keys_in_any_order(tmp_path_factory, order, written):
    folder, lines = tmp_path_factory.mktemp("config"), [f"{k} = {v}\n" for k, v in order]
    text = "".join(lines[:written])
    for key, value in order[written:]:
        text = after(folder, text, key, value)
    assert tomllib.loads(text) == tomllib.loads("".join(lines))


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("preset", "warp", 'allowed: "aggressive"'),
        ("limits.daily_usd", "-1", "a number from 0"),
        ("limit.daily_usd", "1", "did you mean limits?"),
        ("limits.daily_usd", "nan", "a number from 0"),
        ("preset.x", "1", "allowed"),
        ("preset=gentle", "1", "is no key"),
        ("model.deep", "\udcff", "UTF-8"),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(tmp_path, key, value, words):
    with pytest.raises(Refusal) as refused:
        after(tmp_path, 'preset = "gentle"\n', key, value)
    assert words in refused.value.message
    assert (tmp_path / "config.toml").read_text() == 'preset = "gentle"\n'
