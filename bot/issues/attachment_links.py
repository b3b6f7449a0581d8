"""Finds the files and images that a reporter's posts link to. Which of them are attachments is the forge's to say."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from classifier.issues import Issue
from classifier.report.forms import without_notes
from classifier.report.replies import replies_of

MOST_IN_A_POST, MOST_IN_AN_ISSUE = 4, 10
LONGEST_NAME = 100

# ![shot](ADDRESS)        [app.log](ADDRESS "title")        <img width="9" src="ADDRESS">        https://HOST/app.log
_LINK = re.compile(
    r"""(?P<mark>!)?\[(?P<name>[^\[\]\n]{0,300}+)\]\(\ ?<?(?P<target>[^\s<>()]{1,500}+(?:\(\w{1,9}\)[^\s<>()]{0,99})?)
      | <img\b[^<>]{0,600}?\bsrc=["']?(?P<source>[^\s<>"']{1,500})
      | (?P<bare>https?://[^\s<>()"']{1,500}\.(?:log|txt|gz|zip|ips|png|jpe?g)\b)""",
    re.VERBOSE | re.I,
)
_QUOTED = re.compile(r"^ {0,3}>.*", re.M)
_IMAGE_NAME = re.compile(r"(?i)\.(?:png|jpe?g|webp|gif)$")
# Films, documents, programs and source code
_NO_LOG_NAME = re.compile(
    r"(?i)\.(?:mp4|mov|webm|mkv|avi|svg|pdf|docx?|xlsx?|pptx?|csv|apk|exe|dmp|7z|rar|patch|diff|py|[jt]s|rs|go|java|c|cpp)$"
)


class Link(NamedTuple):
    # As it is written in the post
    target: str
    name: str
    is_image: bool


def attachment_links(issue: Issue, is_attachment: Callable[[str], object]) -> list[Link]:
    """Those of the body, then those of the reporter's replies. In each, logs come before images."""
    found: dict[str, Link] = {}
    for post in (issue.body, *(reply.body for reply in replies_of(issue))):
        links = {link.target: link for link in _links_in(post) if is_attachment(link.target)}
        for link in sorted(links.values(), key=lambda link: link.is_image)[:MOST_IN_A_POST]:
            found.setdefault(link.target, link)
    return list(found.values())[:MOST_IN_AN_ISSUE]


def _links_in(post: str) -> Iterator[Link]:
    for found in _LINK.finditer(_QUOTED.sub("", without_notes(post)) if "/" in post else ""):
        target = found["target"] or found["source"] or found["bare"]
        ending = unquote(html.unescape(target).partition("?")[0].rpartition("/")[2])
        name = (ending if "." in ending else found["name"] or "").replace("\0", "")[-LONGEST_NAME:]
        if not _NO_LOG_NAME.search(name):
            yield Link(target, name, bool(found["mark"] or found["source"] or _IMAGE_NAME.search(name)))
