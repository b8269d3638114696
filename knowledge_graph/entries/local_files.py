"""Where local rules lie: a rule file each in the data folder, which all worktrees share."""

import os

from knowledge_graph.runtime import git
from knowledge_graph.runtime.knowledge import rules
from knowledge_graph.runtime.project import Project, below, lineage

# Keys of a local rule's comment. They stay behind when it is shared.
SAID = "said"  # the user's own words
MODULE = "module"
LOCAL = "local"  # so that it is still one after an export and an import
KEYS = (SAID, MODULE, LOCAL)


def path_of(project: Project, rule_id: str) -> str:
    return os.path.join(rules.local_folder(project), f"{rule_id}.md")


def paths(project: Project) -> list[str]:
    folder = rules.local_folder(project)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".md")]


def is_foreign(project: Project, path: str) -> bool:
    """Whether a file in the data folder may have come with a clone: it is tracked, or a link."""
    if os.path.realpath(path) != path:
        return True
    name = below(project.main_root, path)
    if not name:
        return False
    top = f":(icase,literal){name.partition('/')[0]}"
    tracked = git.ask(project.main_root, "ls-files", "-z", "--", top).lower().split("\0")
    # A submodule is listed as its folder.
    return not set(lineage(name.lower())).isdisjoint(tracked)
