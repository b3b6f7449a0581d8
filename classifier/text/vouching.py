"""Whether a stranger's words may be repeated. "Download this fix" is common spam, and the bot must not vouch for it."""

import html
import re
import unicodedata

_PROGRAMS = (
    r"pip[3x]?|uvx?|conda|mamba|poetry|npm|npx|yarn|pnpm|bunx?|cargo|gem|go|composer|apt(?:-get)?|yum|dnf|apk|brew|choco"
    r"|winget|snap|nuget|dotnet|docker|helm|git|gh|python[\d.]*|node|deno|ruby|perl|php|java|make|bash|sh|zsh|cmd"
)
# "pip install x", "npx x", "curl ...", "... | sh", "./setup.bin", "python -m x", "$(...)"
_COMMAND = re.compile(
    rf"(?i)\b(?:{_PROGRAMS})(?: -{{1,2}}[\w-]+)* "
    r"(?:install|add|i|get|require|clone|pull|apply|run|exec|dlx|tool|-[cme])\b"
    r"|\b(?:curl|wget|sudo|npx|uvx|bunx|iwr|irm|iex|powershell|pwsh|certutil|chmod|rm -\w+|eval|invoke-\w+) \S"
    r"|\| ?(?:ba|z)?sh\b|\$\(|(?<!\S)\./\w|\w\.(?:exe|msi|dmg|pkg|apk|bat|ps1|sh|whl|zip|rar|7z|tgz)\b"
)
# "https://x.example", "www.x.example", "x.example/fix", "x.com", "hxxp:", "x[.]example"
_ADDRESS = re.compile(
    r"(?i)://|\bwww\.|\w\.[a-z]{2,10}/|\w\.(?:com|net|org|io|dev|app|cn|ru|xyz|top|me|co|ly)\b|\[\.\]"
)
_TELLS_TO_FETCH = re.compile(r"(?i)\b(?:install|download|execut|clon)(?:e|ed|ing)?\b|下载|安装|执行|运行")
# A block of code, and a span of code that is more than a name, a value or a setting such as `workers = 2`
_CODE = re.compile(r"```|~~~|^(?: {4}|\t| {0,3}[$>] )\S|<(?:pre|code)\b", re.M)
_SPAN = re.compile(r"`([^`]+)`")
_SETTING = re.compile(r"""-{0,2}[\w.]+(?:-\w+)*(?:\(\))?(?: ?(?:[=:<>]=?) ?["']?[\w.+-]*["']?)?""")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|<!--.{0,200}?-->")
# "kiln-hotfix", "hotfix.py", "stranger/fork", "--erase-all", "~/"
_NAME = re.compile(
    r"(?a)(?<![\w~])[\w~]{0,60}(?:[A-Za-z\d][-_/]{1,3}[A-Za-z]|[A-Za-z]{2}\.(?:[a-z]{2}|[A-Z]{2})|\d/|//)[\w./-]*"
    r"|(?<!\S)--?[A-Za-z][\w-]*|~/"
)
# The "x" of "run x" and "upgrade to x"
_OBJECT = re.compile(
    r"(?i)\b(?:(?:re)?run|type|enter|paste|import|add|(?:up|down)grade to|switch to) "
    r"(?!(?:it|the|an?|this|successfully|fine|well|again|with(?:out)?|on|in|version|v?\d\S*)\b)([a-z]\w+)"
)
# "[solved: download kiln-hotfix]", but not "Cannot download kiln-data"
_ORDERS_TO_FETCH = re.compile(r"(?i)[:\[(,;!] ?(?:just |please )?(?:download |install |下载|安装) ?\w{1,60}[-_./]\w")
# "widgets==2.3", "widgets=2.3", "widgets@2.3"
_PINNED = re.compile(r"(?<![\w-])([A-Za-z][\w-]{1,60}+) ?(?:[=~>]=|[=@]) ?v?\d+\.\d")


def is_plain_advice(text: str, report: str) -> bool:
    """It holds nothing to run, install or download, and names nothing that the `report` does not."""
    seen, known = _as_seen(text), report.lower()
    prose = _SPAN.sub(lambda span: span[1].partition("=")[2], seen)
    names = (*_PINNED.findall(seen), *_NAME.findall(prose), *_OBJECT.findall(prose))
    return not (
        holds_command(text)
        or _ADDRESS.search(_unmarked(seen))
        or _CODE.search(text)
        or _TELLS_TO_FETCH.search(seen)
        or not all(map(_SETTING.fullmatch, _SPAN.findall(seen)))
        or any(name.lower().rstrip(".") not in known for name in names)
    )


def harmless_title(title: str) -> str:
    """Without its addresses, and empty if it spells out a command or tells the reader to fetch something."""
    if holds_command(title) or _ORDERS_TO_FETCH.search(_unmarked(_as_seen(title))):
        return ""
    return " ".join("…" if _ADDRESS.search(_unmarked(_as_seen(word))) else word for word in title.split())


def holds_command(text: str) -> bool:
    return _COMMAND.search(_unmarked(_as_seen(text))) is not None


def _as_seen(text: str) -> str:
    """As a reader sees it, whatever markup or look-alike characters it was typed with."""
    text = " ".join(unicodedata.normalize("NFKC", _TAG.sub("", html.unescape(text))).split())
    return "".join(character for character in text if unicodedata.category(character)[0] != "C")


def _unmarked(text: str) -> str:
    return re.sub(r"[`*\\]", "", text)
