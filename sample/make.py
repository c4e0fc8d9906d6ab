"""Make the sample history again: `python -m sample.make PATH_TO_CLAUDE`, from the checkout.

A real Claude Code runs in a terminal, in a throwaway home, and really runs every command. What
the person types and what the model answers are scripted below. Needs the test environment, tmux
and make.
"""

import json
import re
import shutil
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.claude import Claude
from tests.support.mock_api import say, tool
from tests.support.model import Model
from tests.support.sandbox import Sandbox, write

PROJECTS = Path(__file__).with_name("projects")
TIMESTAMP = re.compile(r'(?<="timestamp":")[^"]+')
SECONDS_PER_SECOND = 25  # a scripted model answers at once, and a scripted person types at once
FILES = {
    "Makefile": "lint:\n\tpython3 -m compileall -q src\n"
    "docs:\n\tPYTHONPATH=src python3 -m pydoc invoicer > API.txt\n"
    "dist:\n\ttar czf invoicer.tar.gz src\n",
    ".gitignore": "__pycache__/\n*.tar.gz\n",
    "CHANGELOG.md": "# Changes\n",
    "src/invoicer.py": '"""Invoices."""\n\n\ndef total(lines):\n    return sum(lines)\n',
    "tests/test_total.py": "import unittest\n\nimport invoicer\n\n\n"
    "class Total(unittest.TestCase):\n"
    "    def test_adds(self):\n        self.assertEqual(invoicer.total([100, 20]), 120)\n",
}


def bash(command):
    return tool("Bash", command=command)


def sessions(project):
    """Each session's day, and its exchanges: what was typed, the tool calls, the last words."""

    def edit(old, new, name="src/invoicer.py"):
        path = str(project / name)
        return [
            tool("Read", file_path=path),
            tool("Edit", file_path=path, old_string=old, new_string=new),
        ]

    def add(signature, body):
        return edit("def total(", f"def {signature}:\n    {body}\n\n\ndef total(")

    def changelog(line):
        return edit("# Changes\n", f"# Changes\n- {line}\n", "CHANGELOG.md")

    test = "python3 -m unittest discover -s tests"
    passes = [bash(f"PYTHONPATH=src {test}")]
    fails_first = [bash(test), *passes]
    release = [bash("make lint"), bash("make docs"), bash("make dist")]
    yield 0, [
        ("Add a function for 10% tax", [*add("tax(yen)", "return yen * 0.1"), *fails_first],
         "I added `tax`. The tests pass with `src` on the path."),
        ("No, don't use floats for money. Amounts are always whole yen.",
         [*edit("yen * 0.1", "yen // 10"), *passes], "`tax` now stays in integers."),
        ("Update the changelog", changelog("Add tax"), "The changelog mentions the tax."),
    ]  # fmt: skip
    yield 2, [
        ("支払期限を返す関数を追加してください",
         [*add("due(issued)", "return issued.strftime('%m/%d/%Y')"), *fails_first],
         "`due` を追加しました。テストは通っています。"),
        ("違います。日付は必ず YYYY-MM-DD 形式にしてください。",
         edit("strftime('%m/%d/%Y')", "isoformat()"), "ISO 形式に直しました。"),
        ("リリースの準備をお願いします", release, "invoicer.tar.gz ができました。"),
    ]  # fmt: skip
    yield 5, [
        ("Support a percentage discount",
         [*add("discount(yen, percent)", "return yen * percent / 100"), *fails_first],
         "I added `discount`, and the tests pass."),
        ("I told you before, don't use floats for money. Use whole yen.",
         edit("percent / 100", "percent // 100"), "The discount is in whole yen now."),
        ("Please update the changelog", changelog("Add discounts"), "The discount is listed."),
    ]  # fmt: skip
    yield 8, [
        ("Build the archive for the accounting team", [bash("make build"), bash("make dist")],
         "The target is `dist`. The archive is invoicer.tar.gz."),
        ("Now get a release ready", release, "Linted, documented and packed."),
    ]  # fmt: skip
    yield 12, [
        ("請求書番号を整形する関数を作ってください",
         [*add("number(n)", "return f'INV-{n:05}'"), *fails_first,
          bash("git commit -qam '請求書番号を追加'")], "`number` を追加してコミットしました。"),
        ("コミットメッセージは日本語ではなく英語で書いてください。",
         [bash("git commit -q --amend -m 'Add invoice numbers'")], "英語に書き直しました。"),
        ("CHANGELOG を更新して", changelog("Add invoice numbers"), "変更履歴に追記しました。"),
    ]  # fmt: skip
    yield 15, [
        ("Add a line count for the summary page",
         [*add("count(lines)", "print(lines)\n    return len(lines)"), *passes],
         "I added `count`, with a debug line."),
        ("No, never leave print calls in src. Remove it.", edit("print(lines)\n    ", ""),
         "The print call is gone."),
        ("Get a release ready", release, "The release is packed."),
    ]  # fmt: skip
    yield 18, [
        ("発行日を表示する関数もお願いします",
         [*add("issued(day)", "return day.strftime('%d.%m.%Y')"), *fails_first],
         "`issued` を追加しました。"),
        ("前にも言いましたが、日付は必ず YYYY-MM-DD 形式にしてください。",
         edit("strftime('%d.%m.%Y')", "isoformat()"), "失礼しました。ISO 形式にしました。"),
        ("CHANGELOG も更新して", changelog("Show the date of issue"), "発行日の件を追記しました。"),
    ]  # fmt: skip
    yield 21, [
        ("Build it so I can send it over", [bash("make build"), bash("make dist")],
         "Built with `make dist`."),
        ("Add refunds", [*add("refund(yen)", "return -yen"), *passes], "I added `refund`."),
        ("Update the changelog too", changelog("Add refunds"), "Refunds are listed."),
        ("Get the release ready", release, "Everything is ready to send."),
    ]  # fmt: skip


def record(claude, exchanges):
    """Hold one session, and return its transcript."""
    box = claude.box
    earlier = set(box.transcripts.glob("*/*.jsonl"))
    with claude.terminal("--permission-mode", "acceptEdits") as terminal:
        terminal.wait("accept edits")
        for typed, calls, last_words in exchanges:
            box.model.script(typed, *map(say, calls), say(last_words))
            terminal.submit(typed)
            terminal.wait(last_words.replace("`", ""))
        terminal.submit("/exit")
        time.sleep(1)
    (transcript,) = set(box.transcripts.glob("*/*.jsonl")) - earlier
    return transcript


def trimmed(transcript):
    """Without Claude Code's own prompt text. The chain of uuids stays whole."""
    for line in transcript.read_bytes().splitlines():
        record = json.loads(line)
        if "uuid" in record and not record["type"].startswith("api-request"):
            if record["type"] == "attachment":
                record["attachment"] = {"type": record["attachment"]["type"]}
            record = {k: v for k, v in record.items() if k not in ("rendered", "hookTextLead")}
            yield json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def redated(text, start):
    first = min(map(datetime.fromisoformat, TIMESTAMP.findall(text)))

    def moved(match):
        at = start + (datetime.fromisoformat(match[0]) - first) * SECONDS_PER_SECOND
        return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    return TIMESTAMP.sub(moved, text)


def main(binary):
    shutil.rmtree(PROJECTS, ignore_errors=True)
    first_day = datetime.now(UTC).replace(hour=9, minute=0) - timedelta(days=22)
    with tempfile.TemporaryDirectory(dir="/tmp") as root:
        box = Sandbox(Path(root), Model())
        box.project = box.repository("invoicer")
        for name, text in FILES.items():
            write(box.project / name, text)
        box.git("add", ".")
        box.git("commit", "-qm", "Add totals")
        write(box.claude / "settings.json", {"permissions": {"allow": ["Bash"]}})
        for day, exchanges in sessions(box.project):
            transcript = record(Claude(binary, box), exchanges)
            text = "".join(trimmed(transcript)).replace(root, "/home/dev")
            text = redated(text, first_day + timedelta(days=day))
            print(write(PROJECTS / "-home-dev-invoicer" / transcript.name, text), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
