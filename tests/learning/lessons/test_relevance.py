import pytest

from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.lessons.relevance import profile, relevance, sentences

LESSONS = [
    Lesson("write-tests", "instinct", "Use table-driven cases.", "when writing tests"),
    Lesson("run-tests", "instinct", "Use uv run pytest.", "when running tests"),
    Lesson("message", "instinct", "Start with a verb.", "when writing a commit message"),
    Lesson("vague", "instinct", "Be brief.", "when working in this project"),
    Lesson("staging", "fact", "Deploying to staging needs the VPN."),
    Lesson("minutes", "instinct", "文章で書く。", "議事録を書くとき", "minutes in prose"),
    Lesson("ja-tests", "instinct", "先にサーバーを止める。", "テストを実行する時"),
    Lesson("preview", "fact", "動作確認はプレビュー環境で行う。", key="verify on preview"),
    Lesson("zh", "instinct", "先备份。", "迁移数据库时"),
]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("please add a test for the parser", {"write-tests"}),
        ("Run the tests again", {"run-tests", "ja-tests"}),
        ("suggest some commit messages", {"message"}),
        ("deploy this to staging", {"staging"}),
        ("昨日の会議の議事録を作ってください", {"minutes"}),
        ("ﾃｽﾄを実行して", {"run-tests", "ja-tests"}),
        ("プレビュー環境で確認して", {"preview"}),
        ("verify it on the preview", {"preview"}),
        ("帮我迁移数据库", {"zh"}),
        ("One. Two. Three. Four. Five. Six. Seven. Now run the tests.", {"run-tests", "ja-tests"}),
        ("コミットメッセージを書いて", {"message"}),
        ("write up the meeting notes", {"minutes"}),
        ("プログラムの操作を確認して", set()),
        ("the test is wrong", set()),
        ("add a banner to the login page of the test site", set()),
        ("Run the server. The tests can wait.", set()),
        ("what does this error message mean?", set()),
        ("keep working on this project", set()),
        ("the staging area has files that I never meant to add", set()),
        ("テストデータを見せて", set()),
        ("環境変数を確認して", set()),
        ("会議の予定を書いて", set()),
        ("这个数据不对", set()),
        ("yes", set()),
        ("お願いします", set()),
        ("", set()),
    ],
)
def test_a_prompt_matches_only_the_lessons_that_it_is_about(prompt, expected):
    assert {each.id for each in LESSONS if relevance(profile(each), sentences(prompt))} == expected
