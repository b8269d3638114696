"""Reading the `<!-- kg key=value … -->` comment below a rule, without the cost of `re`."""

from knowledge_graph.runtime import jsonio


def fields(line: str) -> dict[str, str]:
    """The keys and values of one of our comments; none for any other line."""
    line = line.strip()
    body = line[4:-3].lstrip() if line.startswith("<!--") and line.endswith("-->") else ""
    if not (body.startswith("kg") and body[2:3].isspace()) or "\n" in body:
        return {}
    found = {}
    rest = body[2:]
    while rest := rest.lstrip():
        word = rest.split(None, 1)[0]
        key, assigns, value = word.partition("=")
        if assigns and "a" <= key[:1] <= "z" and key.replace("-", "_").isidentifier():
            value = _quoted_start(rest[len(key) + 1 :]) or value
            found[key] = _unquoted(value)
        rest = rest[len(key + assigns + value) :]
    return found


def _quoted_start(text: str) -> str:
    """The quoted text that `text` starts with, quotes included; else nothing."""
    at = 1
    while text.startswith('"') and at < len(text):
        if text[at] == '"':
            return text[: at + 1]
        at += 2 if text[at] == "\\" else 1
    return ""


def _unquoted(value: str) -> str:
    try:
        return str(jsonio.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value.strip('"')  # Typed by hand, such as "\d+".
