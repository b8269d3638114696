import pytest

from knowledge_graph.core import index
from knowledge_graph.mining import imports, replay


def links(project):
    with index.current(project.project, imports.PART) as db:
        return sorted(imports.links(db))


@pytest.mark.parametrize(
    ("source", "text", "target"),
    [
        ("src/app/a.py", "from . import b", "src/app/b.py"),
        ("src/app/x/a.py", "from ..b import name as other", "src/app/b.py"),
        ("src/app/a.py", "from . import name", "src/app/__init__.py"),
        ("tests/a.py", "from app import (\n    b,  # (why)\n)", "src/app/b.py"),
        ("tests/a.py", "def f():\n    import os, app.b", "src/app/b.py"),
        ("tests/a.py", "import app", "src/app/__init__.py"),
        ("web/a.ts", "import {\n  x,\n} from './b.js'", "web/b.ts"),
        ("web/a.js", 'const b = require("../lib")', "lib/index.js"),
        ("web/a.js", 'const b = require("./b.js")', "web/b.js"),
        ("src/x/a.vue", "await import('@/ui/B.vue')", "src/ui/B.vue"),
        ("src/lib.rs", "pub mod b;", "src/b/mod.rs"),
        ("src/x/a.rs", "use crate::b::{c::Name, Other};", "src/b/c.rs"),
        ("src/x/a.rs", "use super::b::Name;", "src/x/b.rs"),
        ("test/A.java", "import static com.x.B.run;", "main/java/com/x/B.java"),
        ("src/a.c", '#include "net/b.h"', "include/net/b.h"),
        ("lib/a.rb", "require_relative 'x/b'", "lib/x/b.rb"),
    ],
)
def test_an_import_is_linked_to_its_file(project, source, text, target):
    project.write(source, text)
    project.write(target, "")
    assert links(project) == [(source, target)]


def test_a_go_import_is_linked_to_its_package(project):
    project.write("go.mod", "module example.com/app\n")
    project.write("cmd/main.go", 'import (\n\t"example.com/app/db"\n\t"other.com/log"\n)')
    project.write("db/open.go", "")
    project.write("log/log.go", "")
    assert links(project) == [("cmd/main.go", "db/")]
    report = project.json("predict", "cmd/main.go")
    assert ([each["path"] for each in report["modules"]], report["files"]) == (["db"], [])
    assert project.json("predict", "db/open.go")["files"][0]["path"] == "cmd/main.go"


def test_a_library_or_an_ambiguous_name_is_not_linked(project):
    project.write("app/a.py", "import json, yaml, requests\n# import b\nfrom lib import util")
    others = "json.py app/__init__.py app/yaml.py demo/requests.py b.py x/lib/util.py y/lib/util.py"
    for path in others.split():
        project.write(path, "")
    assert links(project) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_sources_are_read_however_they_were_saved(project, encoding, newline):
    project.write("a.py", f"import b{newline}import c # é{newline}".encode(encoding))
    project.write("b.py", "")
    project.write("c.py", "")
    assert links(project) == [("a.py", "b.py"), ("a.py", "c.py")]


def test_links_follow_files_that_come_change_and_go(project):
    project.write("a.py", "import b")
    assert links(project) == []
    project.write("b/__init__.py", "")
    assert links(project) == [("a.py", "b/__init__.py")]
    (project.root / "b/__init__.py").rename(project.root / "c.py")
    assert links(project) == []
    project.write("a.py", "import c as d")
    assert links(project) == [("a.py", "c.py")]


def test_a_replay_sees_no_import_that_came_later(project):
    project.commit("Start", {"a.py": "import b", "b.py": "", "c.py": "# c"})
    project.commit("Switch", {"a.py": "import c"})
    with index.current(project.project, *replay.PARTS) as db:
        seen = [imports.links(db) for _ in replay.step_back(project.project, db, [2])]
        assert seen == [[("a.py", "b.py")]]
        assert imports.links(db) == [("a.py", "c.py")]
