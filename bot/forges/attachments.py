"""Fetches a file from a forge's own attachment addresses, and from the storage that they redirect to.

A stranger can paste the address of another repository's file. So the token is used only where the forge shows that
the file belongs here, and any other is asked for as anyone could.
"""

import html
import re
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

import requests
from urllib3.exceptions import HTTPError

from bot.forges.connection import TIMEOUT_SECONDS, ForgeConnection, checking_reply
from bot.forges.deadline import SessionPool
from bot.forges.errors import RefusedError, UnavailableError, error_for

MOST_REDIRECTS = 3
CHUNK = 2**16
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# One step of a path, which cannot lead up or aside
_STEP = r"(?!(?:\.|%2[eE])*(?:/|$))(?:[^/\\?#%\s]|%(?!2[fF]|5[cC]|00))+"


class Source(NamedTuple):
    url: str
    token: str | None = None


class Attachments:
    """Those of a forge that serves them to anyone, at addresses that match `pattern`."""

    def __init__(self, connection: ForgeConnection, pattern: str) -> None:
        self._connection, self._pattern = connection, re.compile(pattern)
        self._sessions = SessionPool(requests.Session, connection.clock)

    def owns(self, link: str) -> re.Match[str] | None:
        return self._pattern.fullmatch(link)

    def download(self, repo: str, number: int, link: str, most_bytes: int, *, is_private: bool, is_old: bool) -> bytes:
        if not (found := self.owns(link)):
            raise RefusedError("it is not at one of the forge's attachment addresses")
        with checking_reply():
            source = self._source(repo, number, found, is_private=is_private)
        self._connection.rate_limiter.wait(for_history=is_old)
        try:
            return self._sessions.run(lambda session: self._fetch(session, source, most_bytes))
        except (requests.RequestException, HTTPError) as error:
            raise UnavailableError(f"its download did not finish ({type(error).__name__})") from None

    def _source(self, repo: str, number: int, link: re.Match[str], *, is_private: bool) -> Source:
        return Source(link[0])

    def _fetch(self, session: requests.Session, source: Source, most_bytes: int) -> bytes:
        (url, token), deadline = source, monotonic() + TIMEOUT_SECONDS
        for _ in range(MOST_REDIRECTS + 1):
            # Sent by the adapter alone, as a session reads a redirect's whole body and adds the login from ~/.netrc.
            headers = {"User-Agent": "dejabug"} | ({"Authorization": f"Bearer {token}"} if token else {})
            settings: Any = session.merge_environment_settings(url, {}, True, None, None)
            request = requests.Request("GET", url, headers).prepare()
            with session.get_adapter(url).send(request, timeout=TIMEOUT_SECONDS, **settings) as reply:
                if not reply.is_redirect:
                    return self._content(reply, most_bytes, deadline)
                url, token = _redirected(source.url, url, reply.headers["Location"]), None
        raise RefusedError(f"it redirects more than {MOST_REDIRECTS} times")

    def _content(self, reply: requests.Response, most_bytes: int, deadline: float) -> bytes:
        if reply.status_code != 200:
            raise error_for("its download", reply.status_code, "", reply.headers, self._connection.clock.now())
        if reply.headers.get("Content-Type", "").startswith(("text/html", "video/")):
            raise RefusedError("the forge gave a film or a web page, such as the one for signing in")
        stated, content = reply.headers.get("Content-Length", ""), bytearray()
        while not (stated.isdecimal() and int(stated) > most_bytes) and len(content) <= most_bytes:
            if monotonic() > deadline:
                raise requests.Timeout
            if not (chunk := reply.raw.read1(CHUNK, decode_content=True)):
                return bytes(content)
            content += chunk
        raise RefusedError(f"it is larger than {most_bytes // 2**20} MB, which is the limit")


def _redirected(first: str, url: str, location: str) -> str:
    """The forge may name its storage. The storage may name no other host, and encryption is never given up."""
    try:
        start, here, there = map(urlsplit, (first, url, urljoin(url, location)))
    except ValueError:
        raise RefusedError("it redirects to something that is no address") from None
    if there.scheme not in ("https", here.scheme) or here.netloc not in (start.netloc, there.netloc):
        raise RefusedError("it redirects beyond the forge's storage")
    return there.geturl()


def web_url(api_url: str) -> str:
    """The forge's own site: https://github.com for https://api.github.com, https://HOST for https://HOST/api/v1."""
    return re.sub(r"/api/v\d$", "", re.sub(r"://api\.(?=github\.com$|gitcode\.com/|[^/]+\.ghe\.com$)", "://", api_url))


class GitHubAttachments(Attachments):
    """No token opens them. In a private repository, the rendered posts hold signed addresses for the images."""

    def __init__(self, connection: ForgeConnection, query: Callable[[str, str], dict[str, Any]]) -> None:
        site = web_url(connection.api_url)
        self._query, self._sites = query, (site, site.replace("://", "://media."))
        own, media = map(re.escape, self._sites)
        repo, file = f"(?:user-attachments|{_STEP}/{_STEP})", rf"files/\d+/{_STEP}"
        patterns = [
            rf"{own}/{repo}/(?:assets/(?:\d+/)?{_UUID}|{file})",
            rf"(?:{own}/storage|{media})/user/\d+/files/{_UUID}",
        ]
        if site == "https://github.com":
            self._sites = (site, "https://private-user-images.githubusercontent.com")
            patterns.append(
                rf"https://(?:user-images\.githubusercontent\.com|cloud\.githubusercontent\.com/assets)/\d+(?:/{_STEP}){{1,2}}"
            )
        super().__init__(connection, "|".join(patterns))

    def _source(self, repo: str, number: int, link: re.Match[str], *, is_private: bool) -> Source:
        if is_private and (image := re.search(f"{_UUID}$", link[0])):
            posts = f"issue(number: {number}) {{ bodyHTML comments(first: 100) {{ nodes {{ bodyHTML }} }} }}"
            issue = self._query(repo, posts).get("issue") or {}
            for post in (issue, *issue.get("comments", {}).get("nodes", ())):
                for url in map(html.unescape, re.findall(r'<img [^<>]*?\bsrc="([^"]+)"', post.get("bodyHTML", ""))):
                    path = url.partition("?")[0]
                    if (
                        any(re.fullmatch(rf"{re.escape(it)}(?:/{_STEP})+", path) for it in self._sites)
                        and image[0] in path
                    ):
                        return Source(url)
        return Source(link[0])


class GiteaAttachments(Attachments):
    """People may know the server by another name than the bot does, so only a link's id counts."""

    def __init__(self, connection: ForgeConnection, get: Callable[[str], Any]) -> None:
        super().__init__(connection, rf"(?:\S*/)?attachments/({_UUID})")
        self._get = get

    def _source(self, repo: str, number: int, link: re.Match[str], *, is_private: bool) -> Source:
        def posts() -> Iterator[Any]:
            yield self._get(f"/repos/{repo}/issues/{number}")
            yield from self._get(f"/repos/{repo}/issues/{number}/comments")

        is_its_own = any(asset["uuid"] == link[1] for post in posts() for asset in post.get("assets") or ())
        url = f"{web_url(self._connection.api_url)}/attachments/{link[1]}"
        return Source(url, self._connection.token if is_its_own else None)


class GitLabAttachments(Attachments):
    """The API gives a project's own uploads only."""

    def __init__(self, connection: ForgeConnection) -> None:
        site = re.escape(web_url(connection.api_url))
        super().__init__(connection, rf"(?:{site}(?:/{_STEP})*?)?/uploads/([0-9a-f]{{32}})/({_STEP})")

    def _source(self, repo: str, number: int, link: re.Match[str], *, is_private: bool) -> Source:
        path = f"/projects/{quote(repo, safe='')}/uploads/{link[1]}/{quote(unquote(link[2]), safe='')}"
        return Source(self._connection.api_url + path, self._connection.token)


class GitCodeAttachments(Attachments):
    def __init__(self, connection: ForgeConnection) -> None:
        site = re.escape(web_url(connection.api_url).replace("://gitcode.com", "://raw.gitcode.com"))
        super().__init__(connection, rf"{site}/user-images/assets(?:/{_STEP}){{1,4}}")
