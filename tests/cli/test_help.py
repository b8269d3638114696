import os
import shutil
import subprocess
import sys

import pytest


def test_help_opens_with_the_five_commands_that_matter(project):
    first_group = project.run("--help").stdout.split("Start here:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in first_group.splitlines()]
    assert names == ["install", "status", "query", "remember", "check"]


def test_a_mistyped_command_gets_the_nearest_names(project):
    assert "'doctor'" in project.run("docter", status=2).stderr


def completed(project, line):
    """What a real bash offers at the end of `line`, and the options that it was given."""
    if os.name == "nt" or not shutil.which("bash"):
        pytest.skip("needs bash")
    script = (
        'eval "$(kg completion bash)"; compopt() { echo "$2"; };'
        'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kg_completion kg; echo "${COMPREPLY[@]}"'
    )
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", script, "bash", *line.split(" ")],
        cwd=project.root,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.split()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("kg rem", ["remember"]),
        ("kg note de", ["delete"]),
        ("kg check --sta", ["--staged"]),
        ("kg predict src", ["default"]),  # bash's own completion of file names
    ],
)
def test_bash_completes_commands_options_and_paths(project, line, offered):
    assert completed(project, line) == offered
