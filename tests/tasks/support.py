"""Histories from which `kg init` could draw a rule."""

STORE = "src/auth/store.py"
PLAIN = "def load(key):\n    return compute(key)\n"
CACHED = "def load(key):\n    found = cache.get_or_compute(key)\n    return checked(found)\n"
REASON = "Users saw each other's carts."


def together(project, *paths, times=4, **options):
    return [project.change(*paths, **options) for _ in range(times)]


def texts(project, *options):
    return {rule["text"] for rule in project.json("init", *options)["rules"]}


def reverted(project, subject="perf: cache the sessions (#12)", path=STORE, why=REASON, title=""):
    """Land a change and revert it. Returns the revert, whose subject is git's or else `title`."""
    project.commit("Start", {path: PLAIN})
    project.commit(subject, {path: CACHED})
    return revert_last(project, why, title)


def revert_last(project, why="", title=""):
    project.git("revert", "--no-edit", "HEAD")
    subject, body = project.git("log", "-1", "--format=%B").split("\n", 1)
    project.git("commit", "--amend", "-m", f"{title or subject}\n{body}\n\n{why}")
    return project.git("rev-parse", "--short=7", "HEAD")
