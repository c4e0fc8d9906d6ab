"""A hook's payload in, the bytes that it prints out."""

import time
from collections import deque

from learnctl_daemon.app import App
from learnctl_daemon.logs import log
from learnctl_learning.hosts.claude_code.hooks import HookAnswer, read_event, write_answer
from learnctl_state.transcripts import turns

_TIMED = 1000


async def answer_hook(app: App, payload: bytes, entrypoint: str = "") -> bytes:
    """Whatever goes wrong, the session gets silence and goes on."""
    began = time.monotonic()
    try:
        event = read_event(payload, entrypoint)
    except ValueError as error:
        log.warning("hook.malformed", error=str(error))
        return b""
    if event.name == "Doctor":  # `learnctl doctor` checks that a hook's answer comes back
        return write_answer(event, HookAnswer(notices=[event.session]))
    answer = HookAnswer()
    hooks = [feature.hooks[event.name] for feature in app.features if event.name in feature.hooks]
    with app.guard("hook.failed", hook=event.name):
        app.reader.read_soon(event.transcript)
        if event.name == "SessionEnd":
            await app.reader.read(event.transcript)
            turns.end_session(app.store, event.session)
        project = app.projects.resolve(event.cwd, app.reader.start_of(event.transcript))
        if app.config.excludes(project, event.cwd) or not app.settings(project).enabled:
            return b""
        for hook in hooks:
            with app.guard("hook.failed", hook=event.name):
                await hook(app, project, event, answer)
    if hooks:
        times = app.hook_seconds.setdefault(event.name, deque(maxlen=_TIMED))
        times.append(time.monotonic() - began)
    return write_answer(event, answer)
