"""The guard reads every file that decides behaviour, each in its own language."""

import pytest

from tests.guard.support import apply, findings


def fixed(project, path, before, after, message="Fix a hole"):
    project.commit("Start", {path: before})
    fix = project.commit(message, {path: after})
    project.run("refresh")
    return fix


@pytest.mark.parametrize(
    ("path", "template", "bad", "good"),
    [
        ("deploy/pod.yaml", "context:\n  allowPrivilegeEscalation: {}\n", "true", "false"),
        ("app/views/show.html.erb", "<p>\n  <%= {} @post.body %>\n</p>\n", "raw", "sanitize"),
        ("AndroidManifest.xml", '<activity\n  android:exported="{}" />\n', "true", "false"),
        ("Dockerfile", "FROM debian\nRUN chmod -R {} /srv/app/data\n", "777", "750"),
        ("nginx.conf", "gzip on;\nssl_protocols {} TLSv1.3;\n", "TLSv1", "TLSv1.2"),
        (".github/workflows/ci.yml", "name: ci\npermissions: {}\n", "write-all", "read-all"),
        ("pages.py", "def count(total, size):\n    return total // size + {}\n", "0", "extra"),
        ("pages.js", "class Pages {{\n  limit = this.first + this #{}\n}}\n", "size", "last"),
        ("site.css", "a {{\n  background: url( //cdn.test/{}.png);\n}}\n", "old", "new"),
    ],
)
def test_an_undone_fix_is_named(project, path, template, bad, good):
    bad, good = template.format(bad), template.format(good)
    fix = fixed(project, path, bad, good)
    assert fix in apply(project, path, good, bad)
    assert [each["source"] for each in project.json("check")["findings"]] == [fix]


@pytest.mark.parametrize("edit", ["", "  allowPrivilegeEscalation: true\n"])
def test_a_setting_that_a_fix_added_is_kept(project, edit):
    start, setting = "context:\n  runAsUser: 1000\n", "  allowPrivilegeEscalation: false\n"
    fix = fixed(project, "pod.yaml", start, start + setting)
    assert fix in apply(project, "pod.yaml", setting, edit)


@pytest.mark.parametrize(
    "path", ["README.md", "data/rates.csv", "locales/de.json", "yarn.lock", "tests/pod.yaml"]
)
def test_files_that_decide_nothing_are_passed_over(project, path):
    fixed(project, path, "greeting = 'good morning'\n", "greeting = 'good evening'\n")
    assert apply(project, path, "evening", "morning") == ""


def test_a_comment_is_no_part_of_a_fix(project):
    fixed(project, "a.sql", "SELECT total FROM t -- net\n", "SELECT total FROM t -- gross\n")
    assert apply(project, "a.sql", "gross", "net") == ""


def test_a_fix_that_only_its_body_calls_one_is_guarded(project):
    bad, good = "timeout = settings.read_timeout\n", "timeout = settings.connect_timeout\n"
    fix = fixed(project, "net.py", bad, good, "net: use the other timeout\n\nFixes #12")
    assert fix in apply(project, "net.py", good, bad)


CALL = 'def diff(path):\n    return run(["git", "diff", {}"--binary", path])\n'
FLAG = '"--no-ext-diff", '


@pytest.fixture
def flag_fix(project):
    return fixed(project, "vcs.py", CALL.format(""), CALL.format(FLAG))


def test_dropping_an_argument_is_told_though_the_rest_of_the_line_changes(project, flag_fix):
    said = apply(project, "vcs.py", f'{FLAG}"--binary", path]', '"--stat", "--", name], check=True')
    assert flag_fix in said and "`--no-ext-diff`" in said
    assert findings(project) == [("undoes-fix", "vcs.py", 2)]


def test_an_argument_is_known_after_its_line_has_changed(project, flag_fix):
    project.commit("Show words", {"vcs.py": CALL.format(f'{FLAG}"--word-diff", ')})
    project.run("refresh")
    assert flag_fix in apply(project, "vcs.py", FLAG, '"--patience", ')


@pytest.mark.parametrize(
    "after",
    [
        CALL.format(FLAG).replace('"--binary", path', '"--stat", name'),
        f"PLAIN = [{FLAG}]\n\n" + CALL.format("*PLAIN, "),
        "def diff(path):\n    return repository.compare(path)\n",
    ],
)
def test_an_argument_that_survives_or_goes_with_its_call_is_not_told(project, flag_fix, after):
    assert apply(project, "vcs.py", CALL.format(FLAG), after) == ""


def test_an_argument_on_a_line_of_its_own(project):
    call = 'run([\n    "git",\n    "diff",\n{}    "--binary",\n])\n'
    fix = fixed(project, "vcs.py", call.format(""), call.format(f"    {FLAG}\n"))
    assert fix in apply(project, "vcs.py", f'{FLAG}\n    "--binary"', '"--stat"')
