"""A cmdlet's call as the words of a POSIX command, whatever alias and abbreviations it used."""

from knowledge_graph.runtime.commands.powershell_words import Word

_ALIASES = {
    "get-content": "gc cat type",
    "set-content": "sc",
    "add-content": "ac",
    "clear-content": "clc",
    "tee-object": "tee",
    "new-item": "ni",
    "remove-item": "ri rm del erase rd rmdir",
    "copy-item": "cpi cp copy",
    "move-item": "mi mv move",
    "rename-item": "rni ren",
    "get-item": "gi",
    "get-childitem": "gci ls dir",
    "select-string": "sls",
    "set-location": "sl cd chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "write-output": "write echo",
    "foreach-object": "% foreach",
    "where-object": "? where",
    "select-object": "select",
    "format-table": "ft",
    "format-list": "fl",
    "measure-object": "measure",
    "invoke-expression": "iex",
    "invoke-webrequest": "iwr",
    "invoke-restmethod": "irm",
    "start-process": "saps start",
    "stop-process": "spps",
}
# The POSIX program that does the same, or else nothing, and the parameters that go by position.
_SIGNATURES = {
    "get-content": ("cat", "path"),
    "import-csv": ("cat", "path"),
    "select-string": ("grep", "pattern path"),
    "get-childitem": ("ls", "path filter"),
    "get-item": ("", "path"),
    "remove-item": ("rm", "path"),
    "copy-item": ("cp", "path destination"),
    "move-item": ("mv", "path destination"),
    "rename-item": ("mv", "path newname"),
    "set-location": ("cd", "path"),
    "push-location": ("pushd", "path"),
    "set-content": ("", "path value"),
    "add-content": ("", "path value"),
    "clear-content": ("", "path"),
    "out-file": ("", "path encoding"),
    "tee-object": ("", "path"),
    "export-csv": ("", "path"),
    "new-item": ("", "path"),
    "start-process": ("", "path argumentlist"),
}
_PLAIN_TWINS = {"write-output": "echo", "pop-location": "popd"}
# An abbreviation stands for the first of these that it starts. All but the switches take a value.
_SWITCHES = "recurse force append whatif raw nonewline passthru confirm verbose wait"
_VALUED = (
    "path literalpath filepath destination newname name value pattern itemtype type encoding filter"
    " include exclude totalcount head first tail last context delimiter inputobject variable width"
    " depth argumentlist args workingdirectory erroraction ea warningaction errorvariable"
)
_SAME_AS = {"literalpath": "path", "filepath": "path", "type": "itemtype", "args": "argumentlist"}
_LETTERS = {"recurse": "-r", "force": "-f"}
# Outside Windows these names are the POSIX programs, whose one-letter options take no value.
_NATIVE = ("cat", "rm", "cp", "mv", "ls", "tee", "rmdir")


def named(typed: str) -> str:
    """The cmdlet that an alias stands for; any other name as it is. Both in lower case."""
    return next((name for name, aliases in _ALIASES.items() if typed in aliases.split()), typed)


class Call:
    """A cmdlet with its arguments bound to its parameters."""

    def __init__(self, typed: str, arguments: list[Word]) -> None:
        self.name = named(typed)
        self.arguments = arguments
        self.switches: list[str] = []
        self.values: dict[str, list[str]] = {}
        self.extra: list[str] = []
        if self.name in _SIGNATURES:
            self._bind(is_native=typed in _NATIVE)

    def _bind(self, is_native: bool) -> None:
        positional = []
        words = iter(self.arguments)
        for word in words:
            if word.is_quoted or not word.text.startswith("-"):
                positional.append(word.items)
                continue
            typed, _, attached = word.items[0].partition(":")
            name = _parameter(typed[1:].lower())
            if name in _SWITCHES.split():
                if attached.lower() != "$false":
                    self.switches.append(_LETTERS.get(name, f"-{name}"))
            elif not name or (is_native and len(typed) == 2):
                self.switches.append(typed if is_native else typed.lower())
            else:
                items = [attached, *word.items[1:]] if attached else next(words, Word()).items
                self.values[_SAME_AS.get(name, name)] = items
        for name in _SIGNATURES[self.name][1].split():
            if positional and name not in self.values:
                self.values[name] = positional.pop(0)
        self.extra = [item for items in positional for item in items]

    def paths(self, parameter: str = "path") -> list[str]:
        return [path.replace("\\", "/") for path in self.values.get(parameter, [])]

    def selected(self) -> list[str]:
        """What it lists or removes. In doubt that is nothing, lest a harmless call be refused."""
        patterns = self.values.get("filter") or self.values.get("include")
        if "exclude" in self.values:
            return []
        if not patterns:
            return self.paths()
        folders = [path.removesuffix("*") or "." for path in self.paths() or ["."]]
        return [f"{folder.rstrip('/')}/{each}" for folder in folders for each in patterns]

    def words(self) -> list[str]:
        if self.name not in _SIGNATURES:
            return [_PLAIN_TWINS.get(self.name, self.name), *map(_lowered, self.arguments)]
        if "-whatif" in self.switches:
            return ["echo"]
        if self.name == "start-process":
            return self.paths() + " ".join(self.values.get("argumentlist", [])).split()
        program = _SIGNATURES[self.name][0] or self.name
        if self.name == "new-item" and self.values.get("itemtype", [""])[0][:1].lower() == "d":
            program = "mkdir"
        operands = ("path", "destination", "newname", "name", "pattern")
        others = [f"--{k}={','.join(v)}" for k, v in self.values.items() if k not in operands]
        return [program, *self.switches, *others, *self._operands(), *self.extra]

    def _operands(self) -> list[str]:
        paths = self.paths()
        if self.name == "remove-item":
            return self.selected()
        if self.name == "select-string":
            return ["-e", ",".join(self.values.get("pattern", [])), *paths]
        if self.name == "rename-item" and paths:
            folder = paths[0][: paths[0].rfind("/") + 1]
            return [paths[0], *(folder + n.rpartition("/")[2] for n in self.paths("newname"))]
        if self.name == "new-item" and (names := self.paths("name")):
            return [f"{folder}/{names[0]}" for folder in paths or ["."]]
        return paths + self.paths("destination")


def _parameter(typed: str) -> str:
    names = f"{_SWITCHES} {_VALUED}".split()
    return next((name for name in names if typed and name.startswith(typed)), "")


def _lowered(word: Word) -> str:
    return word.text.lower() if word.text.startswith("-") and not word.is_quoted else word.text
