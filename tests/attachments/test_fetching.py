"""Which addresses are fetched, and who gets the token. Every server here is the test's own."""

import gzip
import time
from contextlib import ExitStack

import pytest
from flask import Flask, redirect, request
from werkzeug import Response

from bot.base.clock import Clock
from bot.forges import attachments
from bot.forges.attachments import GitCodeAttachments, GiteaAttachments, GitHubAttachments, GitLabAttachments
from bot.forges.connection import ForgeConnection
from bot.forges.errors import ForgeError
from bot.issues.attachment_links import attachment_links
from bot.web.server import Server
from classifier.issues import Comment, Issue

ID, HASH, LIMIT = "0a1b2c3d-0000-4000-8000-0123456789ab", "0123456789abcdef" * 2, 2**20


class NoLimit:
    def wait(self, for_history):
        pass


def connection(api_url):
    return ForgeConnection(api_url, "made-up-token", NoLimit(), Clock())


@pytest.fixture
def serve():
    """Starts a server that gives one view's reply at every path. Its `seen` has each request's path and credentials."""

    def start(view):
        app, seen = Flask(__name__), []

        @app.get("/<path:path>")
        def reply(path):
            seen.append((request.full_path.rstrip("?"), request.headers.get("Authorization"), dict(request.cookies)))
            return view()

        server = Server(app, "127.0.0.1", 0)
        running.enter_context(server.running())
        server.seen = seen
        return server

    with ExitStack() as running:
        yield start


def from_gitlab(server):
    files = GitLabAttachments(connection(f"{server.url}/api/v4"))
    return files.download("acme/kiln", 1, f"/uploads/{HASH}/app.log", LIMIT, is_private=True, is_old=False)


@pytest.mark.parametrize(
    ("link", "is_owned"),
    [
        (f"https://github.com/user-attachments/assets/{ID}", True),
        ("https://github.com/user-attachments/files/12/app%20(1).log", True),
        (f"https://github.com/acme/kiln/assets/7/{ID}", True),
        ("https://github.com/acme/kiln/files/12/app.log", True),
        (f"https://user-images.githubusercontent.com/7/8-{ID}.png", True),
        ("https://github.com/acme/kiln/raw/main/app.log", False),
        ("https://github.com/acme/kiln/files/12/..", False),
        ("https://github.com/acme/kiln/files/12/%2e%2e%2f%2E%2E%2Flogin", False),
        ("https://github.com/acme/kiln/files/12/a.log?return_to=x", False),
        ("https://github.com.example.org/user-attachments/files/12/app.log", False),
        ("https://github.com@example.org/user-attachments/files/12/app.log", False),
        ("http://github.com/user-attachments/files/12/app.log", False),
        ("https://example.org/https://github.com/user-attachments/files/12/app.log", False),
    ],
)
def test_only_githubs_attachment_addresses_count(link, is_owned):
    assert bool(GitHubAttachments(connection("https://api.github.com"), None).owns(link)) == is_owned


def test_the_addresses_of_other_forges():
    enterprise = GitHubAttachments(connection("https://git.example.org/api/v3"), None)
    assert enterprise.owns(f"https://git.example.org/storage/user/3/files/{ID}")
    assert not enterprise.owns(f"https://github.com/user-attachments/assets/{ID}")
    gitcode = GitCodeAttachments(connection("https://api.gitcode.com/api/v5"))
    assert gitcode.owns(f"https://raw.gitcode.com/user-images/assets/7/{ID}/image.png")
    assert not gitcode.owns("https://raw.gitcode.com/acme/kiln/raw/main/app.log")
    gitlab = GitLabAttachments(connection("https://gitlab.com/api/v4"))
    assert gitlab.owns(f"https://gitlab.com/-/project/7/uploads/{HASH}/app.log")
    assert not gitlab.owns(f"https://example.org/uploads/{HASH}/app.log")


def test_only_the_reporters_own_links_count_and_only_so_many():
    body = '![shot](/a/1 "x") <img width=9 src="/a/2"> [run (1).log](/a/run(1).log) [film](/a/f.mp4) <!-- ![](/a/3) -->'
    thread = [Comment("> ![](/a/4)\n\nhttps://h/a/5.txt.", "user-1"), Comment("![](/a/6)", "user-2")]
    found = attachment_links(Issue(1, "", body, "user-1", comments=tuple(thread)), bool)
    assert [(it.target, it.is_image) for it in found] == [
        ("/a/run(1).log", False),
        ("/a/1", True),
        ("/a/2", True),
        ("https://h/a/5.txt", False),
    ]
    posts = [" ".join(f"![](/{post}/{n})" for n in range(500)) for post in range(9)]
    many = Issue(1, "", posts[0], "user-1", comments=tuple(Comment(post, "user-1") for post in posts))
    assert [it.target[1] for it in attachment_links(many, bool)] == list("0000111122")


def test_the_token_goes_to_the_forge_alone(serve, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login user-1 password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    storage = serve(lambda: Response(b"log"))
    forge = serve(lambda: ("", 302, {"Location": f"{storage.url}/file?signature=1", "Set-Cookie": "session=1; Path=/"}))
    assert from_gitlab(forge) == b"log"
    assert forge.seen == [(f"/api/v4/projects/acme/kiln/uploads/{HASH}/app.log", "Bearer made-up-token", {})]
    assert storage.seen == [("/file?signature=1", None, {})]


def test_the_storage_leads_to_no_third_host(serve):
    third = serve(lambda: "")
    storage = serve(lambda: redirect(f"{third.url}/file"))
    with pytest.raises(ForgeError, match="beyond the forge's storage"):
        from_gitlab(serve(lambda: redirect(f"{storage.url}/file")))
    assert third.seen == []


def dripping():
    for _ in range(40):
        time.sleep(0.02)
        yield b"x"


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (lambda: redirect("/again"), "more than 3 times"),
        (lambda: redirect(request.host_url.replace("http", "ftp")), "beyond the forge's storage"),
        (lambda: "<html>Sign in</html>", "web page"),
        (lambda: ("", 404), "404"),
        (lambda: Response(bytes(LIMIT + 1)), "larger than 1 MB"),
        (lambda: Response(bytes(LIMIT) for _ in range(3)), "larger than 1 MB"),
        (lambda: Response(gzip.compress(bytes(LIMIT)) * 900, headers={"Content-Encoding": "gzip"}), "larger than 1 MB"),
        (lambda: Response(dripping()), "did not finish"),
    ],
    ids=["loop", "scheme", "page", "gone", "stated size", "unstated size", "compressed", "slow"],
)
def test_what_is_refused(serve, monkeypatch, view, reason):
    if reason == "did not finish":
        monkeypatch.setattr(attachments, "TIMEOUT_SECONDS", 0.3)
    with pytest.raises(ForgeError, match=reason):
        from_gitlab(serve(view))


@pytest.mark.parametrize(("assets", "token"), [([{"uuid": ID}], "Bearer made-up-token"), ([], None)])
def test_gitea_gets_the_token_only_for_the_issues_own_file(serve, assets, token):
    forge = serve(lambda: Response(b"log"))
    files = GiteaAttachments(
        connection(f"{forge.url}/api/v1"), lambda path: [{"assets": assets}] * ("comm" in path) or {}
    )
    files.download("acme/kiln", 1, f"/attachments/{ID}", LIMIT, is_private=True, is_old=False)
    assert forge.seen == [(f"/attachments/{ID}", token, {})]


@pytest.mark.parametrize("is_private", [True, False])
def test_github_signs_an_image_only_for_a_private_repository(serve, is_private):
    forge, other = serve(lambda: Response(b"image", mimetype="image/png")), serve(lambda: "")
    rendered = f'<img src="{other.url}/{ID}.png"> <img alt="" src="{forge.url}/7/8-{ID}.png?jwt=1&amp;v=2">'
    files = GitHubAttachments(connection(f"{forge.url}/api/v3"), lambda *_: {"issue": {"bodyHTML": rendered}})
    path = f"/user-attachments/assets/{ID}"
    files.download("acme/kiln", 1, forge.url + path, LIMIT, is_private=is_private, is_old=False)
    assert (forge.seen, other.seen) == ([(f"/7/8-{ID}.png?jwt=1&v=2" if is_private else path, None, {})], [])
