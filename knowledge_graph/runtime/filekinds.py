"""What kind of file a path names, judged by the name alone."""


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_TEST_WORDS = _set("test tests spec specs e2e")
_TEST_FOLDERS = _TEST_WORDS | _set("__tests__ testing testdata")
_LOCK_FILES = _set(
    "go.sum go.work.sum npm-shrinkwrap.json package.resolved pylock.toml .terraform.lock.hcl"
)
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json")
_MANIFESTS = _set(
    "package.json composer.json deno.json jsr.json cargo.toml pyproject.toml libs.versions.toml"
    " go.mod pom.xml setup.py setup.cfg gemfile podfile pipfile pubspec.yaml chart.yaml mix.exs"
    " package.swift build build.bazel gradle.properties"
)
_MANIFEST_EXTENSIONS = _set("gradle gemspec podspec cabal sbt sln props")
_CHANGELOGS = _set("changelog changes history news releases release-notes release_notes whatsnew")
_CHANGELOG_FOLDERS = _set(
    ".changeset .changes changelog changelog.d changelogs newsfragments release-notes releasenotes"
)
_PROSE = _set("md mdx rst txt adoc")
_ASIDE_FOLDERS = _set(
    "doc docs example examples samples bench benches benchmarks fixtures __fixtures__ __mocks__"
    " .github .circleci .buildkite"
)
_ASIDE_FILES = _set(
    "readme license licence copying authors thanks contributors notice todo codeowners .gitignore"
    " .gitattributes .mailmap .editorconfig .travis.yml .gitlab-ci.yml .cirrus.yml appveyor.yml"
    " azure-pipelines.yml .pre-commit-config.yaml tox.ini noxfile.py"
)
_GENERATED_FOLDERS = _set("dist generated __generated__ __snapshots__ __pycache__ .next _build")
_GENERATED_MARKS = (".min.", ".generated.", "_generated.", ".gen.", ".pb.", "_pb2.", "_pb2_grpc.")
_GENERATED_ENDINGS = (".map", ".snap", ".g.dart", ".freezed.dart", ".designer.cs", ".y.go")
_VENDOR_FOLDERS = _set(
    "vendor vendored _vendor node_modules third_party third-party thirdparty bower_components"
    " site-packages .venv .yarn"
)
_BINARY = _set(
    "png jpg jpeg gif webp avif ico icns bmp tif tiff psd pdf doc docx xls xlsx ppt pptx"
    " zip gz tgz bz2 xz zst 7z rar tar jar war whl woff woff2 ttf otf eot mp3 mp4 mov avi webm"
    " wav ogg flac exe dll so dylib a o obj class pyc wasm bin db sqlite parquet npy npz pkl onnx"
)
_PACKAGE_MARKERS = _set("__init__.py __init__.pyi package-info.java py.typed .gitkeep .keep")
# These take their meaning from the folder they are in.
_ENTRY_POINTS = _set("index mod __init__ main lib")


def is_test(path: str) -> bool:
    folders, name = _parts(path)
    return not _TEST_FOLDERS.isdisjoint(folders) or name == "conftest.py" or _named_as_test(path)


def is_test_marker(path: str) -> bool:
    """Whether it only makes a folder of tests a package, and so is the test of nothing."""
    return _parts(path)[1] in _PACKAGE_MARKERS and is_test(path)


def is_lock_file(path: str) -> bool:
    name = _parts(path)[1]
    return name in _LOCK_FILES or name.endswith(_LOCK_ENDINGS)


def is_manifest(path: str) -> bool:
    """Whether it declares a package, and so changes with every release and dependency."""
    name = _parts(path)[1]
    extension = name.removesuffix(".kts").rpartition(".")[2] if "." in name else ""
    return (
        name in _MANIFESTS
        or extension in _MANIFEST_EXTENSIONS
        or extension.endswith("proj")
        or (name.startswith("tsconfig") and extension == "json")
        or (name.startswith("requirements") and extension in ("txt", "in"))
    )


def is_changelog(path: str) -> bool:
    folders, name = _parts(path)
    title, dot, extension = name.partition(".")
    if dot and extension.rpartition(".")[2] not in _PROSE:
        return False
    by_name = title in _CHANGELOGS or title.startswith("changelog")
    return by_name or not _CHANGELOG_FOLDERS.isdisjoint(folders)


def is_generated(path: str) -> bool:
    folders, name = _parts(path)
    return (
        not _GENERATED_FOLDERS.isdisjoint(folders)
        or name.endswith(_GENERATED_ENDINGS)
        or name.startswith(("zz_generated", "generated_"))
        or any(map(name.__contains__, _GENERATED_MARKS))
    )


def is_vendored(path: str) -> bool:
    return not _VENDOR_FOLDERS.isdisjoint(_parts(path)[0])


def is_binary(path: str) -> bool:
    _, dot, extension = _parts(path)[1].rpartition(".")
    return bool(dot) and extension in _BINARY


def is_noise(path: str) -> bool:
    """Whether a change to this file says nothing about the code: a tool or a routine made it."""
    is_routine = is_lock_file(path) or is_changelog(path)
    return is_routine or is_generated(path) or is_vendored(path) or is_binary(path)


def is_prose(path: str) -> bool:
    name = _parts(path)[1]
    is_build_file = name == "cmakelists.txt" or name.startswith(("requirements", "constraints"))
    return name.rpartition(".")[2] in _PROSE and not is_build_file


def is_shipped(path: str) -> bool:
    """Whether the file is part of the product or builds it: no test, doc, example or CI job."""
    folders, name = _parts(path)
    # Further down, such a name is more often a package, as in `com/example`.
    is_aside = name in _ASIDE_FILES or not _ASIDE_FOLDERS.isdisjoint(folders[:2])
    return not (is_aside or is_prose(path) or is_test(path) or is_changelog(path))


def stem(path: str) -> str:
    """What a file is about, the same for `user_store.py`, `UserStoreTest.java` and their like."""
    folder, _, name = path.rpartition("/")
    title = name.lstrip(".").partition(".")[0]
    if title in _ENTRY_POINTS and folder:
        title = folder.rpartition("/")[2]
    found = words(title)
    return "".join([word for word in found if word not in _TEST_WORDS] or found)


def topics(path: str) -> set[str]:
    """The words of a path that say what it is about, so the same for a file and its test."""
    return set(words(path)) - _TEST_WORDS


def name_topics(path: str) -> set[str]:
    return topics(path.rpartition("/")[2].lstrip(".").partition(".")[0])


def words(text: str) -> list[str]:
    """The words of a path or a name in lower case, split at punctuation and at camel humps."""
    if not text.islower():
        pairs = zip(" " + text, text, strict=False)
        text = "".join(" " + b if b.isupper() and a.islower() else b for a, b in pairs).lower()
    return text.replace("/", " ").replace("_", " ").replace("-", " ").replace(".", " ").split()


def _named_as_test(path: str) -> bool:
    title = words(path.rpartition("/")[2].rpartition(".")[0])
    return bool(title) and (title[0] in ("test", "tests") or title[-1] in _TEST_WORDS)


def _parts(path: str) -> tuple[list[str], str]:
    *folders, name = path.lower().split("/")
    return folders, name
