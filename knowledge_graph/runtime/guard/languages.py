"""How each kind of file writes a comment, as far as one line shows."""

from __future__ import annotations


class Language:
    """A comment line starts with one of `whole`. One of `trailing` starts a comment after code.

    `is_wordy` means that a statement may be bare words, as a shell command is.
    """

    __slots__ = ("is_wordy", "trailing", "whole")

    def __init__(self, marks: tuple[str, ...], *whole: str, is_wordy: bool = False) -> None:
        self.whole = (*marks, *whole)
        self.trailing = tuple(f" {mark}" for mark in marks)
        self.is_wordy = is_wordy


_IN_BLOCK = ("*/", "* ")
_MARKUP = ("<!--", "<%#", "{#", "{{!", "{{/*", "@*")

_COMMANDS = Language(("#",), is_wordy=True)
# For a line whose file is not known.
ANY = Language(("# ", "//", "/*"), "##", "-- ", '"""', "'''", "<!--", *_IN_BLOCK)

_BY_ENDINGS = {
    "c h cc cpp cxx hh hpp cu m mm cs fs go rs zig d swift java kt kts scala groovy gradle dart js"
    " jsx mjs cjs ts tsx mts cts sol proto scss less json jsonc json5 v sv glsl": Language(
        ("//", "/*"), *_IN_BLOCK
    ),
    "py pyi pyx bzl ex exs jl nim": Language(("#",), '"""', "'''"),
    "rb rake pl pm r ps1 graphql": Language(("#",)),
    "php tf hcl nix": Language(("# ", "//", "/*"), *_IN_BLOCK),
    "css": Language(("/*",), *_IN_BLOCK),
    "sql": Language(("--", "/*"), *_IN_BLOCK, is_wordy=True),
    "lua hs elm": Language(("--",), "{-"),
    "clj cljs el lisp scm": Language((";",)),
    "erl hrl": Language(("%",)),
    "ml mli": Language(("(*",), "* "),
    "vue svelte astro html htm erb ejs j2 jinja twig hbs liquid jsp cshtml tmpl": Language(
        (*_MARKUP, "//", "/*"), *_IN_BLOCK
    ),
    "xml plist xaml xsl csproj props targets": Language(("<!--",)),
    "ini cfg conf properties": Language(("#",), ";", is_wordy=True),
    "ac m4": Language(("#", "dnl "), is_wordy=True),
    "bat cmd": Language((), "rem ", "REM ", "::", is_wordy=True),
    "sh bash zsh yaml yml toml mk cmake": _COMMANDS,
}
_LANGUAGES = {ending: each for endings, each in _BY_ENDINGS.items() for ending in endings.split()}


def is_known(path: str) -> bool:
    return _ending(path) in _LANGUAGES


def of(path: str) -> Language:
    """A file of no known kind, such as a Dockerfile, most likely has `#` comments."""
    return _LANGUAGES.get(_ending(path), _COMMANDS) if path else ANY


def _ending(path: str) -> str:
    """That of `config.h.in` is `h`."""
    _, dot, ending = path.removesuffix(".in").rpartition(".")
    return ending.lower() if dot else ""
