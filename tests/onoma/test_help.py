import re
import shlex

import pytest
from typer.main import get_command

from onoma.cli import app


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


COMMANDS = dict(commands(get_command(app)))


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_each_command_has_an_example_that_it_accepts(path):
    command = COMMANDS[path]
    example = re.search(rf"Examples?:\s+onoma {' '.join(path)}(.*)", command.help)
    assert example, "add an example to the command's docstring"
    command.make_context(path[-1], shlex.split(example[1], comments=True)).close()


@pytest.mark.parametrize(
    ("line", "offered"),
    [("onoma ex", ["extract", "export"]), ("onoma export run --to c", ["conll", "csv"])],
)
def test_the_shell_completes_commands_and_values(cli, monkeypatch, line, offered):
    monkeypatch.setenv("_ONOMA_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(len(line.split()) - 1))
    assert cli()[1].split() == offered
