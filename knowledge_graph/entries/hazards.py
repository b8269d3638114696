"""Why a Markdown file in a folder would do harm: something builds, ships or publishes it.

Manifests are only read, never run. Where one cannot be understood, the answer is "harmful", as a
node that lies apart for no reason costs nothing.
"""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import iglob
from typing import Any

from knowledge_graph.core import folder_kinds
from knowledge_graph.entries import generated, nodes
from knowledge_graph.runtime import globs, localfiles
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage

_PROBE = "CLAUDE.md"
_TESTS = frozenset({"test", "tests", "spec", "features", "e2e"})
_SAMPLED_FILES = 8
_WORD = re.compile(r"[^\s\"'`,;=:()\[\]<>]+")
_SOURCE_FILTER = re.compile(r"\*[^/]*\.(?!md\b|\*)[\w{},]+$")

# Beside one of these, everything at any depth is taken.
_TAKE_ALL = {
    "it is part of a Helm chart": "chart.yaml",
    "it is part of a site": (
        "_config.yml _config.yaml .eleventy.* eleventy.config.* .vitepress .vuepress _quarto.yml"
        " docusaurus.config.* _sidebar.md mint.json docfx.json antora.yml _toc.yml retype.yml"
        " pelicanconf.py zensical.toml"
    ),
}
# The same, except in the project's root, where `.claude/` is taken as well.
_TAKE_BELOW = {
    "it is part of a skill": "skill.md",
    "it is part of a site": "hugo.toml hugo.yaml book.toml .gitbook.yaml summary.md",
    "a generator writes it": ".openapi-generator .swagger-codegen .speakeasy .fernignore",
    "it is packaged": (
        "galaxy.yml .rbuildignore *.nuspec *.podspec *.rockspec makefile.pl dist.ini build.zig.zon"
        " copier.y*ml jsr.json serverless.yml serverless.yaml serverless.ts host.json project.godot"
    ),
}
# These name the folders that their tool reads, copies or writes.
_NAMING = (
    "drizzle*.config.* mkdocs*.yml mkdocs*.yaml .readthedocs.y*ml knexfile.* .sequelizerc"
    " prisma.config.* sqlc.* atlas.hcl flyway.* liquibase.properties alembic.ini dbt_project.yml"
    " codegen.* buf.gen.yaml orval.config.* openapitools.json contentlayer.config.*"
    " content.config.* velite.config.* source.config.* netlify.toml firebase.json wrangler.*"
    " tauri.conf.json electron-builder.* pubspec.yaml package.swift project.swift manifest.in"
    " dockerfile dockerfile.* *.dockerfile containerfile template.yaml"
)
# These name source folders too, so only the statements that take a whole folder count.
_STATEMENTS = {
    "cmakelists.txt": r"(?i)(?:install\s*\(\s*DIRECTORY|file\s*\(\s*COPY|copy_directory)([^)]*)",
    "meson.build": r"install_subdir\(([^,)]*)",
    "build build.bazel": r"glob\(\s*(?:include\s*=\s*)?\[([^]]*)",
    "build.gradle*": r"(?:(?:resources|assets)[\s.{]*(?:srcDirs?|setSrcDirs)|\bfrom\b)(.*)",
    "angular.json nest-cli.json project.json": r'"assets"\s*:\s*\[([^]]*)',
    "vite.config.* tsup.config.* astro.config.*": r"publicDir\s*:(.*)",
    "webpack*.*js webpack*.ts rspack.config.*": r"\bfrom\s*:([^,}]*)",
    "*.tf": r"(?:source_dir|source_path)\s*=(.*)|fileset\(([^,]*)",
    ".goreleaser.y*ml": r"(?m)^\s*- (?:src: )?(\S*\*\S*)",
    "*.spec": r"datas\s*=\s*\[([^]]*)",
}
_OWN_FOLDER = re.compile(r"\$\{?(?:path\.module|\w*_(?:DIR|dir)|projectDir)}?/")
_EMBEDDED = r'(?:include_dir!\(|#\[folder\s*=)\s*"(.*?)"'
_PLUGINS = ".claude-plugin .codex-plugin .cursor-plugin gemini-extension.json"
_PLUGIN_FOLDERS = ("commands", "agents", "skills", "rules", "output-styles", "prompts")


@dataclass(frozen=True)
class _Place:
    """A folder at or above a module."""

    project: Project
    folder: str
    names: list[str]
    below: list[str]  # the steps from it down to the module

    def named(self, patterns: str) -> list[str]:
        wanted = patterns.split()
        return [name for name in self.names if any(fnmatchcase(name.lower(), w) for w in wanted)]

    def text(self, name: str) -> str:
        real = self.project.relative(nodes.inside(self.folder, name))
        is_file = real and os.path.isfile(self.project.path(real))
        return localfiles.read_text(self.project.path(real)) if real and is_file else ""

    def because(self, reason: str, name: str) -> str:
        return f"{reason} ({nodes.inside(self.folder, name)})"

    @property
    def top(self) -> str:
        return self.below[0].lower() if self.below else ""

    @property
    def is_project_root(self) -> bool:
        """Whether it is the module too, and the module is the whole project."""
        return self.folder == ROOT_MODULE and not self.below

    def is_taken_by(self, written: str) -> bool:
        """Whether a path or glob in a manifest here takes in a Markdown file of the module."""
        glob = posixpath.normpath(written.strip("/") or ".")
        if glob in (".", "*", "**") or _SOURCE_FILTER.search(glob):
            return False
        return globs.matches(f"/{glob}", "/".join([*self.below, _PROBE]))

    def is_named_in(self, text: str) -> bool:
        starts = (self.top, "**/")
        words = (
            {word.removeprefix("./").lstrip("/") for word in _WORD.findall(text)}
            if self.below
            else set()
        )
        return any(self.is_taken_by(word) for word in words if word.lower().startswith(starts))


def of_module(project: Project, module: str) -> str:
    """The harm that a node in this folder would do, as a clause; empty if there is none."""
    for place in _places(project, module):
        for detector in _DETECTORS:
            if reason := detector(place):
                return reason
    if folder_kinds.is_shipped(module):
        return "folders of that name are served, packaged or generated"
    return _mostly_generated(project, module)


def npm_packs_everything(project: Project) -> bool:
    """Whether the project is an npm package that lists no `files`, so that `.claude/` ships."""
    place = next(_places(project, ROOT_MODULE))
    manifest = _json(place, "package.json")
    return "name" in manifest and not manifest.get("private") and "files" not in manifest


def _places(project: Project, module: str) -> Iterator[_Place]:
    steps = [] if module == ROOT_MODULE else module.split("/")
    for height, folder in enumerate(lineage(module)):
        try:
            names = sorted(os.listdir(project.path(folder)))
        except OSError:
            continue
        yield _Place(project, folder, names, steps[len(steps) - height :])


def _by_marker(place: _Place) -> str:
    tables = [_TAKE_ALL] if place.folder == ROOT_MODULE else [_TAKE_ALL, _TAKE_BELOW]
    if place.folder == ROOT_MODULE and place.below and place.top not in _TESTS:
        tables.append(_TAKE_BELOW)
    for table in tables:
        for reason, patterns in table.items():
            if found := place.named(patterns):
                return place.because(reason, found[0])
    return ""


def _by_contents(place: _Place) -> str:
    """Markers whose names are too common to go by."""
    signs = (
        ("conf.py", "html_theme|extensions|master_doc", "it is part of a Sphinx site"),
        ("manifest.json", '"manifest_version"', "it is part of a browser extension"),
        ("docs.json", '"navigation"', "it is part of a site"),
    )
    for name, sign, reason in signs:
        if name in place.names and re.search(sign, place.text(name)):
            return place.because(reason, name)
    return ""


def _by_naming(place: _Place) -> str:
    for name in place.named(_NAMING):
        if place.is_named_in(place.text(name)):
            return place.because("a tool reads or ships all of it", name)
    return ""


def _by_statement(place: _Place) -> str:
    for patterns, statement in _STATEMENTS.items():
        for name in place.named(patterns):
            for found in re.finditer(statement, place.text(name)):
                words = _WORD.findall(_OWN_FOLDER.sub("", "".join(found.groups(""))))
                if not place.is_project_root and _is_listed(place, [w for w in words if w != "."]):
                    return place.because("the build copies it", name)
    return ""


def _npm(place: _Place) -> str:
    if "package.json" not in place.names or place.is_project_root:
        return ""
    manifest = _json(place, "package.json")
    if "vscode" in str(manifest.get("engines")):
        return place.because("it ships in the extension", "package.json")
    if manifest.get("private") or (manifest and "name" not in manifest):
        return ""
    listed = manifest.get("files")
    is_packed = _is_listed(place, listed) if isinstance(listed, list) else True
    return place.because("it ships in the npm package", "package.json") if is_packed else ""


def _is_listed(place: _Place, listed: list[object]) -> bool:
    takes_all = {".", "./", "*", "**", "**/*"}
    return any(each in takes_all or place.is_taken_by(each) for each in map(str, listed))


def _python(place: _Place) -> str:
    manifests = place.named("pyproject.toml setup.py setup.cfg")
    texts = "\n".join(map(place.text, manifests))
    is_built = re.search(r"^\[(?:build-system|project|tool\.poetry|metadata)]|setup\(", texts, re.M)
    if not is_built or not place.below or place.top in _TESTS:
        return ""
    folders = [nodes.inside(place.folder, "/".join(place.below[:n])) for n in (1, 2)]
    is_package = any(os.path.exists(place.project.path(f"{f}/__init__.py")) for f in folders)
    is_listed = any(map(place.is_named_in, _packaging_lines(texts)))
    if is_package or is_listed or place.top == "src":
        return place.because("it ships in the Python package", manifests[0])
    return ""


def _packaging_lines(manifests: str) -> list[str]:
    keys = r"name|packages|(?:[\w-]+[-_])?include|artifacts|where|package[-_]d\w+|python-source"
    values = re.findall(rf"^\s*(?:{keys})\s*=\s*(\[[^]]*]|.*)", manifests, re.M)
    tables = re.findall(r"^\[.*(?:force-include|shared-data|data-files)]\n([^[]*)", manifests, re.M)
    return [*values, *tables, *(value.replace("-", "_") for value in values)]


def _cargo(place: _Place) -> str:
    text = place.text("Cargo.toml") if "Cargo.toml" in place.names else ""
    is_private = re.search(r"^publish\s*=\s*(?:false|\[\s*])", text, re.M)
    if "[package]" not in text or is_private or place.is_project_root:
        return ""
    listed = re.search(r"^include\s*=\s*\[([^]]*)]", text, re.M)
    if listed and not _is_listed(place, _WORD.findall(listed[1])):
        return ""
    return place.because("it ships in the crate", "Cargo.toml")


def _source_package(place: _Place) -> str:
    """Ecosystems that publish a package's folder as it is."""
    if place.is_project_root or place.top in _TESTS:
        return ""
    for name in place.named("*.gemspec *.cabal pubspec.yaml mix.exs description deno.json"):
        text = place.text(name)
        sign = {"mix.exs": "package", "description": "Package:", "deno.json": '"exports"'}
        if sign.get(name.lower(), "") in text and not re.search(r"publish_to:\W*none", text):
            return place.because("it ships in the package", name)
    return ""


def _go(place: _Place) -> str:
    for name in place.named("*.go"):
        for patterns in re.findall(r"^//go:embed (.*)", place.text(name), re.M):
            if _is_listed(place, list(_WORD.findall(patterns.replace("all:", "")))):
                return place.because("it is embedded in the program", name)
    return ""


def _rust(place: _Place) -> str:
    """Both macros take a folder from the crate's root. Only its top source files are read."""
    if "Cargo.toml" not in place.names or not place.below:
        return ""
    sources = os.path.join(place.project.path(place.folder), "src")
    for name in sorted(iglob("*.rs", root_dir=sources)):
        for found in re.finditer(_EMBEDDED, place.text(f"src/{name}")):
            if place.is_taken_by(_OWN_FOLDER.sub("", found[1])):
                return place.because("it is embedded in the program", f"src/{name}")
    return ""


def _apple(place: _Place) -> str:
    if "Package.swift" in place.names and place.top in ("sources", "source", "tests", "plugins"):
        return place.because("it lies in a SwiftPM target", "Package.swift")
    for name in place.named("*.xcodeproj"):
        paths = re.findall(r"\bpath = (\"[^\"]*\"|[^;]*);", place.text(f"{name}/project.pbxproj"))
        if any(place.is_taken_by(path.strip('"')) for path in paths if place.below):
            return place.because("Xcode may copy it into the app", name)
    return ""


def _msbuild(place: _Place) -> str:
    items = (
        r"<(?:Content|None|EmbeddedResource|\w*Resource|MauiAsset)\s+(?:Include|Update)=\"(.*?)\""
    )
    for name in place.named("*.csproj *.fsproj *.vbproj"):
        listed = re.findall(items, place.text(name).replace("\\", "/"))
        if place.below and any(map(place.is_taken_by, listed)):
            return place.because("the build copies it", name)
    return ""


def _maven(place: _Place) -> str:
    text = place.text("pom.xml") if "pom.xml" in place.names else ""
    folders = re.findall(r"<directory>(?:\$\{[\w.]*basedir}/)?(.*?)</directory>", text)
    is_copied = place.below and any(map(place.is_taken_by, folders))
    return place.because("it ships in the jar", "pom.xml") if is_copied else ""


def _plugin(place: _Place) -> str:
    for name in place.named(_PLUGINS):
        if place.top in _PLUGIN_FOLDERS or place.is_named_in(_plugin_paths(place, name)):
            return place.because("a plugin loads each Markdown file in it", name)
    return ""


def _plugin_paths(place: _Place, name: str) -> str:
    manifest = _json(place, f"{name}/plugin.json")
    return json.dumps([manifest.get(key) for key in ("commands", "agents", "outputStyles")])


def _marked_generated(place: _Place) -> str:
    text = place.text(".gitattributes") if ".gitattributes" in place.names else ""
    marked = re.findall(r"^(\S+)\s.*\blinguist-(?:generated|vendored)(?!=false)", text, re.M)
    is_marked = any(globs.matches(glob, "/".join([*place.below, _PROBE])) for glob in marked)
    return place.because("it is generated or vendored", ".gitattributes") if is_marked else ""


def _mostly_generated(project: Project, module: str) -> str:
    """A generator may empty its folder before it writes."""
    place = next(_places(project, module), None)
    if not place or module == ROOT_MODULE:
        return ""
    names = [name for name in place.names if "." in name[1:] and not name.endswith(".md")]
    marks = [generated.is_marked(place.text(name)) for name in names[:_SAMPLED_FILES]]
    return "a generator writes its files" if sum(marks) * 2 > len(marks) else ""


def _json(place: _Place, name: str) -> dict[str, Any]:
    try:
        found = json.loads(place.text(name))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


_DETECTORS: tuple[Callable[[_Place], str], ...] = (
    *(_by_marker, _by_contents, _plugin, _apple, _npm, _python, _cargo, _source_package),
    *(_go, _rust, _msbuild, _maven, _by_naming, _by_statement, _marked_generated),
)
