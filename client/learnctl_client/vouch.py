"""`python -m learnctl_client.vouch`: for the hook, look at the folders that the daemon cannot."""

from learnctl_client.connection import ask
from learnctl_protocol.messages.status import Ping

ask(Ping())
