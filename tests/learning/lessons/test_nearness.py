import pytest

from learnctl_learning.lessons.nearness import differ, nearness, says

TOKYO = "本番のデータベースは東京リージョンにある"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Use pnpm, not npm.", "use `pnpm` not npm", "same"),
        ("Use pnpm, not npm.", "Always use pnpm instead of npm!", "same"),
        ("Use pnpm, not npm.", "npm ではなく pnpm を使う", "same"),
        (TOKYO, f"{TOKYO}。", "same"),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "reversal"),
        ("Use pnpm, not npm.", "Never use pnpm; use npm.", "reversal"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", "reversal"),
        ("Use ===, not ==", "Use ==, not ===", "reversal"),
        ("Squash commits.", "Don't squash commits.", "reversal"),
        ("Use git branch -d, not -D", "Use git branch -D, not -d", "reversal"),
        (
            "テストでは jest ではなく vitest を使う",
            "テストでは vitest ではなく jest を使う",
            "reversal",
        ),
        ("コミットに絵文字を使う", "コミットに絵文字を使わない", "reversal"),
        (TOKYO, TOKYO.replace("東京", "大阪"), "near"),
        ("You can force-push.", "I never force-push.", "near"),
        ("Never merge to main.", "I merge to main.", "near"),
        ("I merge to main.", "I never merge to main.", "reversal"),
        ("I prefer tabs.", "Do not use tabs.", "reversal"),
        ("The API port is 3000.", "The API port is 4000.", "near"),
        ("Run lint before tests.", "Run tests before lint.", "near"),
        ("Use pnpm, not npm.", "Use npm.", "near"),
        ("Never use npm in CI.", "Use npm.", "near"),
        ("Use C++, not Rust.", "Use C, not Rust.", "apart"),
        ("Use pnpm, not npm.", "Use uv, not pip.", "apart"),
        (TOKYO, "ステージングは大阪リージョンだ", "apart"),
    ],
)
def test_nearness(one, other, expected):
    assert nearness(one, other) == nearness(other, one) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Merge into main", "Never merge from main"),
        ("Deploy on Tuesday, not Friday", "Deploy by Tuesday, not Friday"),
        ("Run lint and tests, not build", "Run lint or tests, not build"),
        ("Run tests with docker, not locally", "Run tests without docker, not locally"),
        ("Pin node >= 20, not latest", "Pin node < 20, not latest"),
        ("Compare with == in JS", "Compare with === in JS"),
        ("Name keys in snake_case", "Name keys in SNAKE_CASE"),
        ("本番にデプロイしない", "本番からデプロイする"),
    ],
)
def test_a_small_word_or_a_sign_leaves_it_to_the_person(one, other):
    assert (nearness(one, other), differ(one, other), differ(other, one)) == ("near", True, True)


@pytest.mark.parametrize("must", ["書かなければならない", "書かないといけません", "書かないとだめ"])
def test_a_double_negative_asks_for_it(must):
    assert not differ("テストを書く", f"テストを{must}")
    assert nearness("テストを書かない", f"テストを{must}") == "reversal"


def test_a_rule_that_only_says_more_does_not_differ():
    assert not differ("Deploy on Tuesdays.", "Deploy on Tuesdays only.")
    assert differ("We deploy only on Tuesdays.", "We deploy only on Fridays.")


@pytest.mark.parametrize(
    ("sentence", "text", "expected"),
    [
        ("- **Always** save plans in `docs/plans/`.", "Save plans in docs/plans", True),
        ("Never save plans in docs/plans", "Save plans in docs/plans", False),
        ("Save plans in docs/specs", "Save plans in docs/plans", False),
        ("Indent with tabs in Makefiles", "Indent with tabs", False),
        ("Merge from main", "Merge into main", False),
        ("Save plans to docs/plans", "Save plans in docs/plans", True),
        ("Run tests before lint", "Run lint before tests", False),
        ("- 計画は docs/plans に保存すること", "計画は docs/plans に保存する。", True),
    ],
)
def test_says(sentence, text, expected):
    assert says(sentence, text) == expected
