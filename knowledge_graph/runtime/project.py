"""Where a project is, where its local data lives, and which paths belong to it."""

import os

DATA_FOLDER = ".knowledge-graph"
LAUNCHER = ".claude/skills/knowledge-graph/scripts/kg"
ROOT_MODULE = "."
INDEX_FILE = "index.sqlite"
PAUSED_FILE = "paused"

_MAX_PATH = 4096


class Project:
    """One checkout of the user's project. Relative paths use `/` on every system.

    `data` is shared by all worktrees of the repository; `checkout_data` is this checkout's own.
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.path.realpath(root)
        self.git_root = _nearest_holding(self.root, (".git",))
        self.main_root, self.worktree, self.shared_git_folder = self._main_checkout()
        self.data = os.path.join(self.main_root, DATA_FOLDER)
        self.checkout_data = (
            os.path.join(self.data, "worktrees", self.worktree) if self.worktree else self.data
        )
        self.index_path = os.path.join(self.checkout_data, INDEX_FILE)
        # What the last whole refresh saw. Without it, the index may lack parts.
        self.refreshed_path = os.path.join(self.checkout_data, "refreshed")

    def _main_checkout(self) -> tuple[str, str, str | None]:
        """This project's folder in the main checkout, this worktree's name if it is one, and the
        git folder of all worktrees."""
        link = _worktree_link(self.git_root) if self.git_root else None
        if not link or not self.git_root:
            return self.root, "", self.git_folder()
        common, name = link
        # A bare repository has no main checkout, so its own folder holds the data.
        main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
        return main + self.root[len(self.git_root) :], name, common

    def git_folder(self) -> str | None:
        """Where git keeps this checkout's HEAD."""
        if not self.git_root:
            return None
        return _linked_git_folder(self.git_root) or os.path.join(self.git_root, ".git")

    def path(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.root, relative))

    def relative(self, path: str, cwd: str | None = None) -> str | None:
        """`path` as the project names it, or None if it is outside, links resolved."""
        found = self.locate(path, cwd)
        return found[1] if found else None

    def locate(self, path: str, cwd: str | None = None) -> "tuple[Project, str] | None":
        """The checkout that holds `path`, and its name there. Any worktree of ours counts."""
        path = os.path.join(cwd or self.root, path)
        if "\0" in path or len(path) > _MAX_PATH:
            return None
        try:
            real = os.path.realpath(path)
        except ValueError:  # Half of a surrogate pair, which JSON can spell and no file name can.
            return None
        checkout = self._checkout_of(real)
        inside = below(checkout.root, real)
        return None if inside is None else (checkout, inside)

    def _checkout_of(self, real: str) -> "Project":
        git_root = _nearest_holding(real, (".git",))
        if not git_root or not self.git_root or git_root == self.git_root:
            return self
        other = Project(git_root + self.root[len(self.git_root) :])
        return other if other.main_root == self.main_root else self

    def make_data_folder(self, *parts: str) -> str:
        """Create the data folder, or one inside it, for the owner alone, and return its path."""
        if not self.git_root and _is_everything(self.root):
            raise OSError(f"{self.root} is not a project. Go into one, or name it with --project.")
        folder = os.path.dirname(self.data)
        for name in (DATA_FOLDER, *parts):
            folder = os.path.join(folder, name)
            # A cloned repository could ship a link here to make us write elsewhere.
            if os.path.islink(folder):
                raise OSError(f"{folder} is a symbolic link; remove it so that data stays local")
            if not os.path.isdir(folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
            if folder == self.data:
                _hide_from_git(folder)
                if self.git_root and not os.path.exists(os.path.join(folder, ".git", "HEAD")):
                    self.shield_data()
        return folder

    def shield_data(self) -> None:
        """Keep `git clean` away from the data folder, if there is one."""
        if self.shared_git_folder and os.path.isdir(self.data) and not os.path.islink(self.data):
            from knowledge_graph.runtime import shield

            shield.put_up(self.data, self.shared_git_folder, self._name_in_git())

    def unshield_data(self) -> None:
        if self.shared_git_folder:
            from knowledge_graph.runtime import shield

            shield.take_down(self.data, self.shared_git_folder, self._name_in_git())

    def _name_in_git(self) -> str:
        return below(self.git_root or self.root, self.root) or ROOT_MODULE

    def make_checkout_folder(self) -> str:
        return self.make_data_folder(*(("worktrees", self.worktree) if self.worktree else ()))

    def forget_refresh(self) -> None:
        try:
            os.unlink(self.refreshed_path)
        except FileNotFoundError:
            pass

    def is_paused(self) -> bool:
        return any(map(os.path.exists, self.pause_files()))

    def pause_files(self) -> list[str]:
        """Either one pauses. The one in git's folder outlasts the deletion of the data folder."""
        paths = [os.path.join(self.data, PAUSED_FILE)]
        if self.shared_git_folder:
            name = self.root[len(self.git_root or "") :].replace(os.sep, "%")
            paths.append(os.path.join(self.shared_git_folder, f"knowledge-graph-paused{name}"))
        return paths


def find_project(start: str | None = None) -> Project:
    """The project in KG_PROJECT_DIR, else the one around `start` or the working folder."""
    if named := os.environ.get("KG_PROJECT_DIR"):
        return Project(os.path.expanduser(named))
    start = os.path.realpath(start or os.getcwd())
    found = Project(_nearest_holding(start, (LAUNCHER, DATA_FOLDER, ".git")) or start)
    # The home folder may be a repository of dotfiles, or hold another program's data folder.
    return Project(start) if found.root != start and _is_everything(found.root) else found


def module_of(path: str) -> str:
    return path.rpartition("/")[0] or ROOT_MODULE


def lineage(module: str) -> list[str]:
    """The module and those above it, nearest first, ending with the root."""
    modules = [module]
    while modules[-1] != ROOT_MODULE:
        modules.append(module_of(modules[-1]))
    return modules


def below(folder: str, path: str) -> str | None:
    """`path` relative to `folder`, both absolute, or None if it is not inside."""
    prefix = folder.rstrip(os.sep) + os.sep
    if not os.path.normcase(path + os.sep).startswith(os.path.normcase(prefix)):
        return None
    return path[len(prefix) :].replace(os.sep, "/") or ROOT_MODULE


def _nearest_holding(folder: str, names: tuple[str, ...]) -> str | None:
    # The data folder holds a `.git`, but is no checkout.
    while os.path.basename(folder) == DATA_FOLDER or not any(
        os.path.exists(os.path.join(folder, name)) for name in names
    ):
        folder, child = os.path.split(folder)
        if not child:
            return None
    return folder


def _linked_git_folder(git_root: str) -> str | None:
    """In a worktree or a submodule, `.git` is a file that names it."""
    try:
        with open(os.path.join(git_root, ".git"), "rb") as file:
            target = os.fsdecode(file.read(_MAX_PATH)).removeprefix("gitdir:").strip()
    except OSError:
        return None
    return os.path.join(git_root, target)


def _worktree_link(git_root: str) -> tuple[str, str] | None:
    """The shared git folder and the worktree's name, read without the cost of starting git."""
    if not (linked := _linked_git_folder(git_root)):
        return None
    worktrees, name = os.path.split(os.path.realpath(linked))
    common, kind = os.path.split(worktrees)
    return (common, name) if kind == "worktrees" and os.path.isdir(common) else None


def _is_everything(folder: str) -> bool:
    """The home folder or a disk's top: indexing it would read all the user's files."""
    return folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder))


def _hide_from_git(folder: str) -> None:
    """Checked each time, as a kill or a full disk may have left the file missing or empty."""
    path = os.path.join(folder, ".gitignore")
    if not (os.path.lexists(path) and os.lstat(path).st_size):
        with open(path, "wb") as file:
            file.write(b"*\n")
