"""Takes secrets and home-folder names out of text before the bot repeats it."""

import re

HIDDEN = "[hidden]"
# $PWD is a folder, and a tokenizer's eos_token is no secret.
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|(?<![${])pwd|secret|(?:api|access|private|secret)[_-]?key|密码|密钥|令牌"
    r"|(?<!(?:pad|[be]os|unk|sep|cls|max|num)_)(?<!mask_)(?<!max_new_)token)"
)
# None, True, $TOKEN, <your token>, YOUR_KEY, os.environ[...], args.token, get_token() and hf_token are advice.
_PLACEHOLDER = (
    r"(?:none|null|true|false|your|xxx|os\.)|[$<{%\[]|[\w.]{1,60}\(|[a-z_]{1,40}\.[a-z_.]{1,60}\b"
    r"|(?:[a-z]{1,20}_){0,3}(?:token|password|secret|key)(?![^\s,)])"
)
# Where an absolute path starts. In https://example.org/home/faq and src/home/index.js, "home" is nobody's folder.
_PATH_START = r"(?:(?<![a-z0-9_./~@#}-])|(?<=//)|(?<=-[il])|(?<=\\n)|(?<=\.\.)(?=/home/|/Users/))"

RULES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=:,]*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?", HIDDEN),
        # ghp_16C7e42F292c6912E7710c838347Ae178B4a        hf_aBcD1234aBcD1234aBcD
        (
            r"(?<![a-z0-9])(?:gh[pousr]_|github_pat_|glpat-|hf_|sk-|xox[a-z]-|pypi-|npm_|AIza)(?=[\w-]{0,99}(?-i:[A-Z0-9]))[\w-]{20,}",
            HIDDEN,
        ),
        (r"\b(?-i:A[KS]IA[A-Z0-9]{16})\b", HIDDEN),
        # A JSON Web Token
        (r"(?<![\w-])(?-i:eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*", HIDDEN),
        # Authorization: Bearer abc123...
        (r"\b(bearer |authorization: {0,2}(?:token|basic) )[\w.~+/=-]{16,}", rf"\1{HIDDEN}"),
        # https://user:password@host
        (r"(://)[^\s/:@]{1,100}:[^\s/@]{1,200}@", rf"\1{HIDDEN}@"),
        # password=hunter2        "api_key": "abc123"        --token abc123
        (
            rf"""({_SECRET_NAME}["']? {{0,3}}(?:=|[:：](?= {{0,3}}(?:["']|\S{{0,40}}[\d_!@#])|\S))"""
            rf""" {{0,3}}["']?|--{_SECRET_NAME} )"""
            rf"""(?!{_PLACEHOLDER})[^\s"'`&,;)=][^\s"'`&,;)]{{3,}}""",
            rf"\1{HIDDEN}",
        ),
        # my password is hunter2
        (r"(passw(?:or)?d(?: is|:) {1,3})(?!\[)(?=\S{0,40}\d|\S+\s*$)[^\s`]{4,}", rf"\1{HIDDEN}"),
        # C:\Users\First Last\        /home/someone
        (r"((?<![a-z])[a-z]:[\\/]{1,2}Users[\\/]{1,2})(?:[^\\/\n\"'`:*]{1,40}(?=[\\/])|[^\s\\/\"'`]+)", r"\1user"),
        (
            rf"({_PATH_START}(?:/[\w.-]{{1,40}}){{0,4}}?/(?-i:home|Users)/)(?![$<{{]|linuxbrew/)[^\s/\"'`:)]+",
            r"\1user",
        ),
    ]
]


def redact(text: str) -> str:
    for pattern, replacement in RULES:
        text = pattern.sub(replacement, text)
    return text


def hidden_parts(text: str) -> list[str]:
    """What `redact` would take out."""
    matches = (found for pattern, _ in RULES for found in pattern.finditer(text))
    return [found[0].removeprefix(found[1]) if found.lastindex else found[0] for found in matches]
