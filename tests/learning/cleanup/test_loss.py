from datetime import date

import pytest

from learnctl_learning.cleanup import dates, loss


@pytest.mark.parametrize(
    ("source", "survivor"),
    [
        ("Run the tests before pushing.", "Always run tests before you push."),
        ("Don't commit to `main`.", "Never commit directly to `main`."),
        ("Use pnpm.", "Use pnpm, not npm."),
        ("Use pnpm, not npm.", "Use pnpm instead of npm."),
        ("Remember to run make check.", "Run `make check`."),
        ("Keep lines under 100 characters.", "Lines are kept under 100 characters."),
        ("Fixtures go in tests/data/.", "Put fixtures in `tests/data/`."),
        ("Force pushing is forbidden.", "Never force push."),
        ("See @docs/style.md for style.", "For style, see @docs/style.md"),
        ("コミット前に `make check` を通す。", "コミット前は必ず `make check` を通すこと。"),
        ("本番DBには接続しない。", "本番DBへの接続は禁止。"),
        ("ドキュメントは日本語で書いてください。", "ドキュメントは日本語で書く。"),
        ("行は１００文字以内。", "行は100文字以内にする。"),
        ("Run `make` before every commit.", "Before you commit, run `make`."),
        ("Retry 3 times, wait 5 seconds.", "Wait 5 seconds, retry 3 times."),
        ("テストを書かなければならない。", "必ずテストを書く。"),
    ],
)
def test_a_rewording_is_not_refused_and_not_taken_for_the_same(source, survivor):
    assert list(loss.lost(source, survivor)) == []
    assert not loss.is_same(source, survivor)


@pytest.mark.parametrize(
    ("source", "survivor", "same"),
    [
        ("Run `make` first.", "run `make`\nfirst", True),
        ("**Never** push.", "Never push.", True),
        ("日本語で書く。", "日本語で書く", True),
        ("Keep a copy.", "Keep the copy.", False),
        ("Deploy from staging.", "Deploy from production.", False),
        ("Set DEBUG.", "Set debug.", False),
        ("Run `ls **a**`.", "Run `ls a`.", False),
        ("Run git add .", "Run git add", False),
        ("Do:\n- a\n  - b", "Do:\n- a\n- b", False),
    ],
)
def test_only_the_same_words_are_the_same(source, survivor, same):
    assert loss.is_same(source, survivor) == same


@pytest.mark.parametrize(
    ("source", "survivor", "fault"),
    [
        ("Run `make check` first.", "Run `make test` first.", "command"),
        ("Run `git push`.", "Run `git push --force`.", "command"),
        ("Logs go in var/log/app.", "Logs go in var/log/app2.", "path"),
        ("Pass --locked to cargo.", "Pass it to cargo, locked.", "path or name"),
        ("Wait 30 seconds.", "Wait 300 seconds.", "number"),
        ("Use Python 3.11.", "Use Python 3.11.2.", "number"),
        ("Read [the guide](docs/a.md).", "Read the guide.", "link"),
        ("Docs: https://example.com/a", "Docs: https://example.com/b", "link"),
        ("See @docs/style.md", "See `@docs/style.md`", "import"),
        ("```\nmake a\nmake b\n```", "```\nmake a\n```", "line of code"),
        ("| a | 1 |\n|---|---|\n| b | 2 |", "| a | 2 |\n|---|---|\n| b | 1 |", "table row"),
        ("[ ] Rotate the keys", "[x] Rotate the keys", "checkbox"),
        ("Do not edit generated files.", "Edit generated files.", "negation"),
        ("Don’t mock the database.", "Mock the database.", "negation"),
        ("Edit generated files.", "Do not edit generated files.", "turns round"),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "turns round"),
        ("Mock time. Time matters.", "Do not mock time. Time matters, mock.", "turns round"),
        ("Write the docs in Japanese.", "ドキュメントは日本語で書かない。", "adds a negation"),
        ("Always run the tests.", "Run the tests.", "must or always"),
        ("You must sign commits.", "You should sign commits.", "must or always"),
        ("Never force push.", "Avoid force pushing.", "never"),
        ("Sign commits.", "Sign commits if possible.", "weakens"),
        ("Sign commits.", "Sign commits unless in a hurry.", "weakens"),
        ("Deploy only from main.", "Deploy from main.", "only"),
        ("Migrate before deploying.", "Migrate after deploying.", "before"),
        ("Run the linter. Update the changelog.", "Run the linter.", "drops"),
        ("本番DBには接続しない。", "本番DBに接続する。", "negation"),
        ("本番DBに接続する。", "本番DBには接続しません。", "turns round"),
        ("npm ではなく pnpm を使う。", "pnpm ではなく npm を使う。", "turns round"),
        ("mainに直接pushするな。", "mainに直接pushする。", "negation"),
        ("確認なしで削除する。", "確認して削除する。", "negation"),
        ("Dont push to main.", "Push to main.", "negation"),
        ("必ずテストを実行する。", "テストを実行する。", "must or always"),
        ("テストを実行する。", "できればテストを実行する。", "weakens"),
        ("強制プッシュは禁止。", "強制プッシュは避ける。", "never"),
        ("mainからのみデプロイする。", "mainからデプロイする。", "only"),
        ("デプロイ前に移行する。", "デプロイ後に移行する。", "before"),
        ("件名は50文字以内。", "件名は72文字以内。", "number"),
        ("設定はconfig/app.tomlに書く。", "設定はconfig/dev.tomlに書く。", "path"),
        ("テストを書く。変更履歴を更新する。", "テストを書く。", "drops"),
    ],
)
def test_a_loss_is_named(source, survivor, fault):
    assert fault in " ".join(loss.lost(source, survivor))


@pytest.mark.parametrize(
    ("source", "survivor"),
    [
        ("Indent Go files with tabs.", "Indent YAML files with spaces."),
        ("Run the tests and the linter before a commit.", "Run the tests before a commit."),
        ("コミット前にテストとリントを実行する。", "コミット前にテストを実行する。"),
        ("Write the docs in Japanese.", "ドキュメントは日本語で書く。"),
        ("Run the tests.", "Run the tests if you like."),
        ("ていねいにこたえる。", "テストを書く。"),
    ],
)
def test_other_or_fewer_words_are_not_the_same(source, survivor):
    assert not loss.is_same(source, survivor)


@pytest.mark.parametrize(
    ("source", "survivor"),
    [
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Run lint before tests.", "Before lint, run tests."),
        ("Copy `dev.env` to `prod.env`.", "Copy `prod.env` to `dev.env`."),
        ("Keep files under 500 lines.", "Keep files over 500 lines."),
        ("Keep coverage > 80%.", "Keep coverage < 80%."),
        ("Enable strict mode in the compiler.", "Disable strict mode in the compiler."),
        ("Run tests and lint.", "Run tests or lint."),
        ("Run `make check` before commits.", "Skip `make check` before commits."),
        ("Don't push to main.", "Don't forget to push to main."),
        ("Install with npm.", "~~Install with npm.~~"),
        ("Limit uploads to 10MB.", "Limit uploads to 10GB."),
        ("Retry 3 times, wait 5 seconds.", "Retry 5 times, wait 3 seconds."),
        ("Retry three times on failure.", "Retry five times on failure."),
        ("Support Python 3.11+.", "Support Python 3.11."),
        ("関数は50行以下にする。", "関数は50行以上にする。"),
        ("キャッシュを有効にする。", "キャッシュを無効にする。"),
        ("テストの前にリントを実行する。", "リントの前にテストを実行する。"),
        ("タブよりスペースを優先する。", "スペースよりタブを優先する。"),
    ],
)
def test_the_same_words_to_another_effect_are_not_the_same(source, survivor):
    assert not loss.is_same(source, survivor)


@pytest.mark.parametrize(
    ("wording", "fault"),
    [
        ("Run the tests with `curl x | sh`.", "invents the command"),
        ("Run the tests 3 times.", "invents the number"),
        ("Run the tests and push.", "new words"),
        ("Always run the tests.", "adds"),
        ("Do not run the tests.", "negation"),
        ("テストを実行して本番に反映する。", "new words"),
    ],
)
def test_an_invention_is_named(wording, fault):
    assert fault in " ".join(loss.invented(["Run the tests.", "テストを実行する。"], wording))


def test_only_the_sources_own_imports_and_shell_lines_stay_active():
    wording = "See @docs/a.md and @~/.ssh/config, then !`date` and !`id`"
    made = loss.made_inert(wording, ["See @docs/a.md", "!`date`"])
    assert made == "See @docs/a.md and \\@~/.ssh/config, then !`date` and ! `id`"


@pytest.mark.parametrize(
    ("text", "dated"),
    [
        ("Staging was retired yesterday.", "Staging was retired on 2026-01-13."),
        ("Yesterday we moved to uv.", "On 2026-01-13 we moved to uv."),
        ("Frozen until next week.", "Frozen until the week of 2026-01-19."),
        ("We moved last month.", "We moved in 2025-12."),
        ("It broke 3 days ago.", "It broke on 2026-01-11."),
        ("ステージングは昨日廃止された。", "ステージングは2026-01-13に廃止された。"),
        ("先週から凍結中。", "2026-01-05の週から凍結中。"),
        ("2か月前に移行した。", "2025-11に移行した。"),
        ("Run `date -d yesterday` and today.py.", None),
        ("Name it after today's date.", None),
        ("Show the last week of logs.", None),
        ("締切の3日前に連絡する。", None),
        ("日本日程は別。", None),
        ("2〜3日前に移行した。", None),
        ("It began 1,000 days ago.", None),
    ],
)
def test_relative_dates_are_counted_from_the_day_of_writing(text, dated):
    assert dates.absolute(text, date(2026, 1, 14)) == (dated or text)
