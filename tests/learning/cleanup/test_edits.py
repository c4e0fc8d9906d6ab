from collections import Counter

import msgspec
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from learnctl_learning.cleanup import batch, checks, confirm, layout
from learnctl_learning.cleanup.edits import Edit, EditsReply, Invalid
from learnctl_learning.cleanup.units import Document, split
from learnctl_learning.cleanup.weave import renumbered, weave
from tests.support.cleanup import contradiction, merge, move, reply

SECRET = "ghp_" + "a1B2c3D4e5" * 4


def document(text, name="CLAUDE.md"):
    return split(text, Document(name, path=f"/app/{name}"))


def checked(text, *edits):
    shown = batch.choose(document(text).units, ())
    answer = msgspec.convert(reply(batch.prompt(shown), edits), EditsReply)
    return checks.check(answer, shown.units)


def edited(text, *edits, waits=False):
    found = checked(text, *edits)
    assert {bool(edit.doubt) for edit in found} == {waits}
    (result,) = layout.apply(found).values()
    return result.text


_BLOCKS = [
    *(
        "# Title {}",
        "## Part {}",
        "### 節 {}",
        "Under {}\n---",
        "Never do these {}:",
        "**Bold {}**",
    ),
    *("- item {}", "* star {}  ", "1. step {}", "- outer {}\n  - inner\n\n  more", "-\ttab {}"),
    *("Text {}\nwrapped.", "日本語の文 {}。\u3000", "```sh\n# code {}\n\n```", "> quote {}"),
    *(
        "| a | b |\n|---|---|\n| {} | 2 |",
        "<!-- note {} -->",
        "    code {}",
        "[ref{}]: /url",
        "***",
    ),
]


@st.composite
def texts(draw):
    gaps = st.sampled_from(["\n", "\n\n", "\n \n\n"])
    blocks = draw(st.lists(st.tuples(st.sampled_from(_BLOCKS), gaps), min_size=2, max_size=14))
    head = draw(st.sampled_from(["", "\ufeff", "---\npaths: [a]\n---\n", "\ufeff\n\n"]))
    text = head + "".join(block.format(n) + gap for n, (block, gap) in enumerate(blocks))
    text = text.rstrip() if draw(st.booleans()) else text
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@given(texts() | st.text("#-*1.`>|: \t\r\n\x0c\u2028\0aあ<!"))
def test_splitting_loses_nothing(text):
    assert document(text).text == text


@given(texts(), st.data())
def test_untouched_text_keeps_its_bytes(text, data):
    before = document(text)
    free = data.draw(st.permutations([unit for unit in before.units if not unit.locked]))
    kinds = st.sampled_from([("merge", ""), ("merge", "new"), ("move", ""), ("move", "Topic")])
    edits = []
    for unit, target in zip(free[0:6:2], free[1:6:2], strict=False):
        kind, words = data.draw(kinds)
        edits.append(Edit(kind, (unit,), target, words))
    edits = layout.feasible(edits)
    after = layout.apply(edits).get(before, before)
    assume("\n" in after.text or before.newline == "\n")  # one open line shows no line ending

    changed = {unit for edit in edits if edit.kind == "merge" for unit in edit.changed}
    kept = Counter(unit.text for unit in before.units if unit not in changed)
    assert not kept - Counter(unit.text for unit in after.units)
    assert after.head == before.head
    named = {unit for edit in edits for unit in edit.changed}
    still = [unit for unit in before.units if named.isdisjoint([unit, *unit.above])]
    rest = iter(unit.text for unit in after.units)
    assert all(unit.text in rest for unit in still), "their order is kept"
    pairs = {(a.text, b.text): a.gap for a, b in zip(after.units, after.units[1:], strict=False)}
    for a, b in zip(before.units, before.units[1:], strict=False):
        if a in still and b in still and "***" not in a.text + b.text:
            assert pairs.get((a.text, b.text), a.gap) == a.gap
    if before.newline == "\r\n":
        assert "\n" not in after.text.replace("\r\n", "")


def test_a_merge_can_reword_its_survivor():
    text = "* Write commits in English.\n* Other.\n* Commits: 50 characters.\n"
    wording = "Write commits in English, 50 characters."
    assert (
        edited(text, merge("English", "50", text=wording), waits=True) == f"* {wording}\n* Other.\n"
    )


def test_items_gather_under_a_new_heading():
    text = "# App\n\n- Test often.\n- Be brief.\n- Tests use pytest.\n\n## Git\n\n- Rebase.\n"
    assert edited(text, move("often", "pytest", to="brief", heading="Testing")) == (
        "# App\n\n- Be brief.\n\n## Testing\n\n- Test often.\n- Tests use pytest.\n\n"
        "## Git\n\n- Rebase.\n"
    )


def test_a_heading_takes_in_the_section_of_one_that_it_absorbs():
    text = "## Tests\n\n- A.\n\n## Git\n\n- B.\n\n## Testing\n\n- C.\n"
    assert edited(text, merge("Tests", "Testing")) == "## Tests\n\n- A.\n- C.\n\n## Git\n\n- B.\n"


JOURNAL = "## 2026-05-30\n\n- CI was slow.\n\n## 2026-05-31\n\n- CI was slow again.\n"


def test_journal_entries_fold_with_their_dates():
    wording = "CI was slow (2026-05-30, 2026-05-31)."
    folded = edited(JOURNAL, merge("CI was slow.", "again", "2026-05-31", text=wording), waits=True)
    assert folded == f"## 2026-05-30\n\n- {wording}\n"


def test_code_alone_removes_repeats_but_not_steps_or_those_of_another_section():
    text = "## A\n\n- x\n- y\n* x\n\n1. stir\n2. stir\n\n## B\n\n- x\n\n> q\n\n> q\n"
    (result,) = layout.apply(layout.repeats(document(text))).values()
    assert result.text == text.replace("* x\n", "").removesuffix("\n> q\n")


@pytest.mark.parametrize(
    "text",
    [
        "Frontend\n- Run it.\n\nBackend\n- Run it.\n",
        "【検証】\n- 確認する\n- 待つ\n【本番】\n- 確認する\n",
        "■ 検証\n\n確認する。\n\n■ 本番\n注意が要る。\n\n確認する。\n",
        "Good:\n\nBe brief.\n\nBad:\n\nBe brief.\n",
        "- Run it.\n\nIn CI, do the following.\n\n- Run it.\n",
        "<good>\n\n- Be brief.\n\n</good>\n\n<bad>\n\n- Be brief.\n\n</bad>\n",
        "- Ran it.\n\n---\n\n- Ran it.\n",
    ],
)
def test_a_repeat_under_another_caption_stays(text):
    assert layout.repeats(document(text)) == []


@pytest.mark.parametrize("repeat", ["Be brief.\n", "- Be brief\n"])
def test_prose_between_two_repeats_is_no_caption(repeat):
    text = f"{repeat}\nThis is an app.\n"
    (result,) = layout.apply(layout.repeats(document(f"{text}\n{repeat}"))).values()
    assert result.text == text


def test_the_second_call_sees_the_captions():
    (edit,) = checked(
        "Web\n- Run tests.\n\n【本番】\n- Run the tests.\n", merge("Run tests.", "the")
    )
    assert confirm.about(edit).before == [
        "In CLAUDE.md > Web\nRun tests.",
        "In CLAUDE.md > 【本番】\nRun the tests.",
    ]


RULES = f"""\
## Rules

- Run the tests.
- Run tests.
- Use the token {SECRET} for tests.

Never do these:
- Push to main.

## Release

1. Tag the commit.
2. Push to main now.

```sh
make release
```

<!-- BEGIN generated -->
- Run the tests, generated.
<!-- END generated -->
"""


@pytest.mark.parametrize(
    ("text", "edits", "fault"),
    [
        (RULES, [merge("Run the tests.", "Tag")], "drops"),
        (RULES, [merge("Run tests.", "Run tests.")], "named twice"),
        (
            RULES,
            [merge("Run tests.", "Run the tests."), merge("Run the tests.", "Run tests.")],
            "twice",
        ),
        (RULES, [merge("now", "Push to main.")], "what is not"),
        (RULES, [move("Push to main.", to="Release")], "what is not"),
        (RULES, [move("Run tests.", to="Never do")], "what is not"),
        (RULES, [move("Run tests.", to="Rules", heading="Never test")], "more than a topic"),
        (RULES, [merge("Run tests.", "token")], "locked"),
        (RULES, [merge("token", "Run tests.", text="Run tests, token [REDACTED].")], "locked"),
        (RULES, [merge("Run tests.", "Run the tests.", text="Run tests [REDACTED]")], "secret"),
        (RULES, [move("Run tests.", to="Rules", heading=SECRET)], "secret"),
        (RULES, [merge("Run tests.", "generated")], "locked"),
        (RULES, [merge("make release", text="make release")], "rewords code"),
        (RULES, [contradiction("Run tests.", "Release")], "whole section"),
        (RULES, [contradiction("Run tests.", "Tag", text="Delete the commit.")], "new words"),
        (JOURNAL, [merge("CI was slow.", "again")], "loses the date 2026-05-31"),
        (JOURNAL.replace("## ", ""), [merge("CI was slow.", "again")], "loses the date 2026-05-31"),
    ],
)
def test_one_fault_refuses_the_reply(text, edits, fault):
    with pytest.raises(Invalid, match=fault) as refused:
        checked(text, *edits)
    assert SECRET not in str(refused.value)


@pytest.mark.parametrize(
    ("edit", "doubt"),
    [
        (move("Run tests.", to="Rules", heading="Skip tests"), "may say when"),
        (move("Tag", to="Rules"), "numbered list"),
    ],
)
def test_what_code_cannot_judge_is_doubted(edit, doubt):
    (found,) = checked(RULES, edit)
    assert doubt in found.doubt


LISTS = """\
## Misc

- Tests use pytest.

Then push.

## Testing

Pre-push:
- Run the linter.

Pre-commit:
- Run the linter
- Format.

## Deployment

- Tag it.
"""


@pytest.mark.parametrize(
    ("edit", "waits"),
    [
        (move("pytest", to="Testing"), False),
        (move("pytest", to="Deployment"), True),
        (move("pytest", to="Format"), True),
        (move("Then push", to="Misc"), True),
        (move("Run the linter.", to="Format"), True),
        (move("Run the linter.", to="Misc"), True),
        (move("Tag it", to="Misc"), True),
        (merge("Run the linter", "Run the linter."), True),
        (merge("Testing", "Misc"), True),
    ],
)
def test_an_edit_waits_if_it_may_change_when_a_line_applies(edit, waits):
    (found,) = checked(LISTS, edit)
    assert bool(found.doubt) == waits


def test_an_edit_that_would_strand_a_section_is_left_out():
    found = checked("- Tests.\n\n## Tests\n\n- Be quick.\n", merge("Tests.", "Tests"))
    assert found
    assert layout.feasible(found) == []


def test_a_long_text_is_shown_a_part_at_a_time_with_its_headings():
    units = document("# All\n\n" + "".join(f"- {n} {'word ' * 40}\n" for n in range(500))).units
    seen, calls = set(), 0
    while (shown := batch.choose(units, seen)).fresh:
        assert shown.units[1].body == "All"
        assert len(batch.prompt(shown)) < batch.TOTAL_CHARACTERS + 100
        seen |= {unit.key for unit in shown.fresh}
        calls += 1
    assert (len(seen), calls) == (501, 3)


def test_weaving_keeps_each_skills_order_and_counts_the_steps_again():
    first = document("# a\n\n1. Build.\n2. Push.\n")
    second = document("# b\n\n1. Lint.\n2. Build.\n3. Test.\n4. Push.\n\n## Notes\n\nSlow.\n")
    assert renumbered(weave([first, second])) == (
        "# a\n\n1. Lint.\n2. Build.\n3. Test.\n4. Push.\n\n## Notes\n\nSlow.\n"
    )


def test_weaving_keeps_a_step_that_is_done_twice():
    first, second = document("1. Test.\n2. Push.\n"), document("1. Test.\n2. Migrate.\n3. Test.\n")
    steps = [unit.body for unit in weave([first, second]).units]
    assert [step for step in steps if step != "Push."] == ["Test.", "Migrate.", "Test."]


def test_weaving_tells_apart_two_steps_with_one_number():
    woven = weave([document("## Step 1: Fetch\n\nA.\n"), document("## Step 1: Read\n\nB.\n")])
    assert woven.text == "## Step 1: Fetch\n\nA.\n\n## Step 1: Read (variant 2)\n\nB.\n"


def test_weaving_puts_no_step_under_a_prohibition():
    woven = weave([document("Never:\n- Force push.\n"), document("- Rebase.\n")])
    assert [unit.body for unit in woven.units if unit.forbidden] == ["Force push."]


def test_steps_that_are_cited_keep_their_numbers():
    text = "1. Build.\n3. Test.\n4. If it fails, repeat step 3.\n"
    assert renumbered(document(text)) == text
