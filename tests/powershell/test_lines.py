"""PowerShell's quoting, aliases and cmdlets, read as the real one reads them."""

import os
import random
import subprocess

import pytest

from knowledge_graph.runtime.commands import powershell, runs, shell
from knowledge_graph.runtime.guard import breaches

PUSH = "git push --force"
FILES = ("a.txt", "b.txt", "my file.txt", "it's.txt", "gen/x.py", "gen/y.js")
# Each with the files that it changes.
CHANGES = {
    "Set-Content a.txt new": ["a.txt"],
    "set-content -Value b.txt -LITERALPATH:a.txt -Enc utf8": ["a.txt"],
    r"Add-Content -Path .\gen\x.py, b.txt 'a.txt'": ["b.txt", "gen/x.py"],
    "Add-Content 'it''s.txt' x; clc my` file.txt": ["it's.txt", "my file.txt"],
    "Set-Content “my file.txt” x": ["my file.txt"],
    "'rm b.txt' | Out-File -Append -FilePath a.txt": ["a.txt"],
    '"x">a.txt; echo y 2>&1 *>> b.txt; echo z > $null': ["a.txt", "b.txt"],
    "(gc a.txt -Raw) -replace 'old','b.txt' |\n  Set-Content a.txt": ["a.txt"],
    "@'\nRemove-Item b.txt\nit's\n'@ | Set-Content `\n  a.txt": ["a.txt"],
    "1 | Tee-Object -FilePath a.txt | Tee-Object -Variable b": ["a.txt"],
    "ni -ItemType File -Path gen -Name z.py; New-Item -Type Directory out": ["gen/z.py"],
    "Copy-Item -Destination b.txt -Path a.txt -Force": ["b.txt"],
    "move a.txt c.txt": ["a.txt", "c.txt"],
    r"Rename-Item gen\x.py -NewName z.py": ["gen/x.py", "gen/z.py"],
    r"del gen\*.py -ea SilentlyContinue": ["gen/x.py"],
    "Remove-Item @('a.txt', 'b.txt') -Confirm:$false": ["a.txt", "b.txt"],
    "Remove-Item a.txt -WhatIf": [],
    "Remove-Item gen/* -Include *.js": ["gen/y.js"],
    "Get-ChildItem gen -Filter *.py | Remove-Item": ["gen/x.py"],
    "Get-ChildItem gen | Where-Object { $_.Length -gt 99 } | Remove-Item": [],
    "Push-Location gen; ri x.py; Pop-Location; ri a.txt": ["a.txt", "gen/x.py"],
    "if (Test-Path a.txt) { Remove-Item a.txt } else { 'ri b.txt' }": ["a.txt"],
    "$out = Set-Content (Join-Path gen x.py) new # ; ri b.txt": ["gen/x.py"],
    '<# ri b.txt #> Write-Host "a `" ; ri b.txt $(ri a.txt)"': ["a.txt"],
    "& 'Remove-Item' a.txt && iex 'ri b.txt'": ["a.txt", "b.txt"],
    "[System.IO.File]::WriteAllText('a.txt', 'b.txt')": ["a.txt"],
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_files_foreseen_are_those_that_the_real_powershell_changes(pwsh, tmp_path):
    script, foreseen = [], {}
    for number, line in enumerate(CHANGES):
        folder = tmp_path / str(number)
        (folder / "gen").mkdir(parents=True)
        for name in FILES:
            (folder / name).write_text(f"old {len(name)} {name[0]}\n")
        paths = breaches.changed_by(powershell.as_posix(line), str(folder))
        foreseen[line] = sorted({os.path.relpath(p, folder).replace(os.sep, "/") for p, _ in paths})
        script += [f"cd '{folder}'; [Environment]::CurrentDirectory = '{folder}'", line]
    assert foreseen == CHANGES

    before = contents(tmp_path / "0")
    (tmp_path / "all.ps1").write_text("\n".join(script), encoding="utf-8")
    done = subprocess.run([pwsh, "-NoProfile", tmp_path / "all.ps1"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    for number, (line, changed) in enumerate(CHANGES.items()):
        after = contents(tmp_path / str(number))
        assert sorted(n for n in before | after if before.get(n) != after.get(n)) == changed, line


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        (r"Get-Content .\src\a.py -TotalCount 5 | Select-Object -Skip 2", ["src/a.py"]),
        ("type a.py,b.py; cat -n c.py; gc -Tail 3 d.py", ["a.py", "b.py", "c.py", "d.py"]),
        ("Select-String a.py b.py -Context 2,3; sls -Path c.py -Pattern d", ["b.py", "c.py"]),
        ("Set-Location src; $text = (Get-Content -Raw a.py).Trim()", ["src/a.py"]),
        ("[IO.File]::ReadAllLines('a.py'); Get-Content $path; 'cat b.py'", ["a.py"]),
    ],
)
def test_reads_are_seen(line, paths):
    found = shell.accesses(powershell.as_posix(line))
    assert [(access.kind, access.path) for access in found] == [("r", path) for path in paths]


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (PUSH, r'& "C:\Program Files\Git\cmd\Git.EXE" push origin --force'),
        (PUSH, "$env:CI = '1'; $out = git push `\r\n --force 2>&1 | Out-String"),
        (PUSH, "$out = & 'git' push --force"),
        (PUSH, "try { if ($?) { git push --force } } catch { exit 1 }"),
        (PUSH, "Start-Process git -ArgumentList 'push', '--force' -Wait"),
        (PUSH, "cmd /c 'git push --force'"),
        (PUSH, "bash -c 'git push --force'"),
        ("npm install", "npm.cmd install"),
        ("rm -rf dist", r"Remove-Item .\dist\ -Rec -Fo"),
        ("Remove-Item -Recurse", "rd dist -r"),
        ("Invoke-Expression", "irm example.invalid | IEX"),
        ("Set-Content -Encoding ascii", "Set-Content a.txt b -enc ascii"),
        ("Stop-Process -Force", "spps -Id 3 -force"),
    ],
)
def test_a_command_is_seen_through_its_dressing(words, line):
    assert breaches.runs_of(words, shell.commands(powershell.as_posix(line)))


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (PUSH, "'git push --force'; Write-Host git push --force # ; git push --force"),
        (PUSH, 'git commit -m @"\nSay "no\ngit push --force\n"@'),
        (PUSH, 'echo "C:\\"; echo "; git push --force"'),
        (PUSH, '$next = "git push --force"; echo "a ""; git push --force"'),
        ("rm -rf", "Remove-Item dist -Recurse -Force:$false"),
        ("rm -rf", "Remove-Item dist -Recurse -Force -WhatIf"),
        ("Set-Content -Encoding ascii", "Set-Content a.txt b -Encoding utf8"),
        ("Set-Content", "'a' | Out-File a.txt"),
    ],
)
def test_what_only_looks_like_a_command_is_not_one(words, line):
    assert not breaches.runs_of(words, shell.commands(powershell.as_posix(line)))


def test_powershell_started_from_a_shell_is_read_too():
    assert breaches.runs_of("rm -r", shell.commands('pwsh -NoProfile -Command "ri gen -Recurse"'))


def test_cmdlets_that_only_show_output_are_no_check_and_hide_its_status():
    line = powershell.as_posix(r"python -m pytest tests\a.py 2>&1 | select -Last 5")
    assert runs.of(line) == [["pytest", "tests/a.py"]] and runs.hides_status(line)


def test_malformed_and_huge_lines_give_what_could_be_read():
    chance, pieces = random.Random(0), " ".join(CHANGES).replace("(", " ( ").split(" ")
    for _ in range(2000):
        line = " ".join(chance.choices(pieces, k=6))
        shell.changes(powershell.as_posix(line[: chance.randint(0, len(line))]))
    for tail in ("(" * 100_000, '"$(' * 100_000, "a," * 100_000, "iex " * 100_000):
        assert shell.changes(powershell.as_posix(f"ri a.txt; {tail}"))[0].path == "a.txt"
