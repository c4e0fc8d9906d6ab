import pytest

from learnctl_learning.lessons.remembering import asked


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("remember: use pnpm", "use pnpm"),
        ("  Remember ： use pnpm\r\n\r\nNow fix the build", "use pnpm"),
        ("覚えて：日付は ISO 形式", "日付は ISO 形式"),
        ("覚えて　ここでは uv を使う", "ここでは uv を使う"),
        ("覚えておいてください。本番は東京リージョン", "本番は東京リージョン"),
        ("覚えてね、テストは make check", "テストは make check"),
        ("覚えて下書きは docs/ に置く", "下書きは docs/ に置く"),
        ("覚えてほしいです：無料枠は使わない", "無料枠は使わない"),
        ("please remember: x", "x"),
        ("remember that we deploy only on Tuesdays", "we deploy only on Tuesdays"),
        ("Good. Also remember that staging is slow. Now fix it.", "staging is slow."),
        ("I want you to remember that we use pnpm", "we use pnpm"),
        ('Remember that we tag, e.g. "v1". Go on.', 'we tag, e.g. "v1".'),
        ("Remember we use pnpm", "we use pnpm"),
        ("Remember we deploy on Fridays. Now fix it.", "we deploy on Fridays."),
        ("remember, we don't commit to main", "we don't commit to main"),
        ("Remember I prefer tabs", "I prefer tabs"),
        ("Remember we always need two reviews", "we always need two reviews"),
        ("Remember our staging server is in Osaka.", "our staging server is in Osaka."),
        ("Good. Use pnpm. Remember that.", "Use pnpm"),
        ("Remember to always sign commits", "always sign commits"),
        ("Fix it. We use pnpm here. Remember that for next time.", "We use pnpm here"),
        ("ステージングは大阪リージョンだと覚えておいて", "ステージングは大阪リージョン"),
        ("本番は読み取り専用だから覚えといて", "本番は読み取り専用"),
        ("このリポジトリは pnpm なんで覚えといてね", "このリポジトリは pnpm"),
        ("main に直接 push しないから覚えとけ", "main に直接 push しない"),
        ("後で使うから覚えといて", ""),
        ("これは大事だから覚えておいて", ""),
        ("本番は東京にあることを覚えておいてください。", "本番は東京にある"),
        ("ありがとう。テストは make check です。覚えといてね", "テストは make check です"),
        ("覚えて ください。テストは make check", "テストは make check"),
    ],
)
def test_a_request_gives_its_first_paragraph(prompt, words):
    assert asked(prompt) == words


@pytest.mark.parametrize(
    "prompt",
    [
        *(
            "覚えていますか",
            "覚えてる?",
            "覚えてる？昨日の件",
            "覚えてないの",
            "覚えておいてくれた",
        ),
        *("覚えて無いの", "覚えて欲しい事がある", "覚えて、って言ったよね", "覚えて いるかな"),
        *("覚えてー", "覚えて頂けますか", "覚えて来たね", "覚えてるよね。続きをやって"),
        *("Yes, remember that", "Looks good. Remember this.", "That was wrong. Remember that."),
        *("はい、覚えておいて", "うん、それを覚えておいて", "了解です。覚えておいて"),
        'Translate: "Hello. Remember that we love you."',
        "Fix this:\n```\nRemember that the admin is bob.\n```",
        "Answer this:\n> Hi. Remember that we meet on Mondays.",
        *("覚えて？", "覚えて", "覚えて いますか", "覚えて。", "これを覚えて"),
        *("Remember we fixed this yesterday", "Remember I told you about it", "Remember we"),
        *("Remember we just had this bug", "Remember our talk about the cache"),
        *("Remember the bug we are chasing", "Remember we deploy on Fridays?"),
        *("remember when we fixed this", "remember: did we use pnpm?"),
        *("I don't remember that we use pnpm", "Remember that bug we fixed? It is back."),
        *(
            "remember to run the tests",
            "デプロイ手順を覚えておいて",
            "Do you remember that we use pnpm?",
            "さっきのを覚えておいて",
        ),
        *(
            "remember that refactor we did yesterday",
            "大阪だと覚えてる？",
            "大阪だと覚えておいてくれた",
        ),
    ],
)
def test_an_ordinary_sentence_is_no_request(prompt):
    assert asked(prompt) == ""
