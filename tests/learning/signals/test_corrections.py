import pytest

from learnctl_learning.signals.corrections import THRESHOLD, wording


def sounds_like_correction(words):
    return sum(wording(words).values()) >= THRESHOLD


@pytest.mark.parametrize(
    "words",
    [
        "No, use pnpm here",
        "NO. USE PNPM",
        "that still fails",
        "That’s not what I asked for",
        "do we even need this?",
        "Shouldn't this be a constant?",
        "you forgot the migration",
        "please revert that",
        "don't touch the lock file",
        "いや、pipではなくuvを使ってください",
        "まだエラーが出ます",
        "それは本当に必要ですか？",
        "ﾀﾞﾒです",
        "不对，应该用 uv",
        "還是一樣的錯誤",
        "你為什麼把測試刪了？",
        "from now on, ask before deleting anything",
        "that function doesn't exist",
        "leave the migrations alone",
        "you changed the public API",
        "in Japanese please",
        "I'm not sure if that belongs in the model",
        "if I reload it still fails",
        "そこは触らないで",
        "any は使うな",
        "そういうことじゃない",
        "テスト通ってないよ",
        "别碰数据库",
        "以后提交前先跑测试",
    ],
)
def test_words_that_correct(words):
    assert sounds_like_correction(words)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "No problem, open a pull request",
        "Looks good, commit it",
        "don't forget to add a changelog entry",
        "wait for the build and then merge",
        "Add a test for `that is wrong`",
        "Explain this:\n```\nerror: still failing, you forgot a flag\n```",
        "PRを作成してください",
        "ありがとうございます。問題ないです",
        "好的，继续",
        "show an error when the password is wrong",
        "check whether the build is failing",
        "update the README too please",
        "not bad! now the footer",
        "I was wrong, it works",
        "ファイルが見つからない場合は404を返して",
        "なるほど、そうなんですね",
        "要不要加个缓存？",
        "分别用Go和Rust实现一下",
        "如果请求失败就重试",
    ],
)
def test_words_that_do_not(words):
    assert not sounds_like_correction(words)
