"""The host in use. This is the only module outside a host's own folder that names one."""

from learnctl_protocol.paths import Paths
from learnctl_state.hosts.claude_code.host import ClaudeCode, ClaudeCodeTranscripts
from learnctl_state.hosts.host import Host, Transcripts

TRANSCRIPTS: Transcripts = ClaudeCodeTranscripts()


def host_at(paths: Paths) -> Host:
    return ClaudeCode(paths)
