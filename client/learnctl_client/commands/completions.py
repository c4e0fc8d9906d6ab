"""`completions`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completions(context: click.Context, shell: str) -> None:
    """Print the script that completes learnctl's commands in a shell.

    \b
    learnctl completions bash > ~/.local/share/bash-completion/completions/learnctl
    learnctl completions zsh > ~/.zfunc/_learnctl     # a folder in $fpath
    learnctl completions fish > ~/.config/fish/completions/learnctl.fish
    """
    root = context.find_root().command
    click.echo(_SHELLS[shell](root, {}, "learnctl", "_LEARNCTL_COMPLETE").source())
