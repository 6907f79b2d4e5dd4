import re
from pathlib import Path

import typer
import yaml

from cutgraph.interfaces.cli.app import app

_, FRONT, BODY = (Path(__file__).parents[2] / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)


def test_the_front_matter_names_the_skill_its_tools_and_its_models():
    front = yaml.safe_load(FRONT)
    assert (
        front["name"] == "video-editing" and "cutgraph" in front["allowed-tools"] and front["metadata"]["model-hints"]
    )


def test_every_command_and_option_that_it_teaches_exists():
    commands = typer.main.get_command(app).commands
    flags = {name: {flag for option in command.params for flag in option.opts} for name, command in commands.items()}
    for name, rest in re.findall(r"^cutgraph (\w+)(.*)", BODY, re.MULTILINE):
        assert set(re.findall(r"--[\w-]+", rest)) <= flags[name]
    assert set(re.findall(r"--\w[\w-]+", BODY)) <= {"--help"}.union(*flags.values())
