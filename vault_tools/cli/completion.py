"""`vault-memory completion`."""

import click
from click import shell_completion

from vault_tools.cli.output import say


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
      eval "$(vault-memory completion bash)"     in ~/.bashrc; likewise for zsh
      vault-memory completion fish | source      in config.fish
      vault-memory completion powershell | Out-String | Invoke-Expression    in $PROFILE
    """
    completion_class = shell_completion.get_completion_class(shell)
    assert completion_class
    program = context.find_root().command
    say(completion_class(program, {}, "vault-memory", "_VAULT_MEMORY_COMPLETE").source())
