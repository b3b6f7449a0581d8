"""/search: the page on which anyone looks for their problem before they file it. Their text is kept nowhere."""

import logging
import traceback
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import quote

import yaml
from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import RequestEntityTooLarge

from bot.base import repo_names
from bot.comment.quoting import cleaned, inert
from bot.config import Config
from bot.forges.kinds import KINDS
from bot.issues.text_report import read_report
from bot.store import repos
from bot.store.repos import Repo
from bot.triage.triager import NoModelError
from bot.web.dashboard.formatting import markdown
from bot.web.search.allowance import MOST_SEARCHES_AN_ADDRESS, WINDOW, Allowance, BusyError
from bot.worker.context import Context
from classifier.answer.nearest import Found
from classifier.fixes.model import Fix

log = logging.getLogger(__name__)
LONGEST_TEXT = 10_000
# A longer text is refused too, but up to here it is given back to be shortened.
LARGEST_FORM = 256 * 1024
# Forges refuse an address of about 8,000.
LONGEST_ADDRESS = 6000
NEW_ISSUE = {
    "github": "issues/new?title={title}&body={body}",
    "gitea": "issues/new?title={title}&body={body}",
    "gitlab": "-/issues/new?issue[title]={title}&issue[description]={body}",
    "gitcode": "issues/create?title={title}&body={body}",
}
WORDING = yaml.safe_load(files(__package__).joinpath("wording.yaml").read_text("utf-8"))
STATUS = {None: 200, "too_long": 413, "busy": 429, "no_model": 503, "failed": 500}


@dataclass(frozen=True)
class NewIssue:
    url: str
    is_cut: bool


def public_routes(context: Context) -> Blueprint:
    routes = Blueprint(
        "public_search", __name__, static_folder="static", static_url_path="/search/static", template_folder="templates"
    )
    allowance = Allowance(context.clock)

    @routes.route("/search", methods=["GET", "POST"])
    def page() -> ResponseReturnValue:
        repo = _open_repo(context, request.args.get("repo"))
        request.max_content_length = request.max_form_memory_size = LARGEST_FORM
        try:
            text = request.values.get("q", "").replace("\r\n", "\n").strip()
            found, trouble = search(repo, text) if text else ([], None)
        except RequestEntityTooLarge:
            text, found, trouble = "", [], "too_long"
        language = _language(context.config.repo(repo.name).language)
        body = render_template(
            "public_search.html",
            repo=repo,
            text=text,
            found=found,
            trouble=trouble,
            new_issue=_new_issue(context.config, repo, text),
            language=language,
            languages=WORDING,
            say=WORDING[language],
            limits={"characters": LONGEST_TEXT, "searches": MOST_SEARCHES_AN_ADDRESS},
            cleaned=cleaned,
            quoted=_quoted,
        )
        return body, STATUS[trouble], {"Retry-After": str(WINDOW.seconds)} if trouble == "busy" else {}

    def search(repo: Repo, text: str) -> tuple[list[Found], str | None]:
        if len(text) > LONGEST_TEXT:
            return [], "too_long"
        upstream = context.config.repo(repo.name).all_upstream
        try:
            with allowance.turn(request.remote_addr or ""):
                return context.triager.search(repo, text, hidden=upstream), None
        except BusyError:
            return [], "busy"
        except NoModelError:
            return [], "no_model"
        except Exception as error:
            # Its message may quote the visitor's text.
            stack = "".join(traceback.format_tb(error.__traceback__))
            log.error("A public search of %s failed with %s:\n%s", repo.name, type(error).__name__, stack)
            return [], "failed"

    return routes


def _open_repo(context: Context, typed: str | None) -> Repo:
    """One that is private, or not opened, is as if it did not exist."""
    config = context.config
    with context.database.reading() as db:
        public = {it.name: it for it in repos.everything(db) if it.private is False}
    opened = [name for name in config.served if name in public and config.repo(name).public_search]
    name = repo_names.resolve(typed, opened) if typed else opened[0] if len(opened) == 1 else None
    if name is None:
        abort(404, "There is no public search for that repository. Its address is /search?repo=OWNER/NAME.")
    return public[name]


def _language(configured: str) -> str:
    preferred = (tag[:2].lower() for tag in request.accept_languages.values())
    return next(it for it in (request.args.get("lang"), *preferred, configured, "en") if it in WORDING) or "en"


def _new_issue(config: Config, repo: Repo, text: str) -> NewIssue:
    """The forge's form, filled in with as much of the text as an address holds."""
    forge = config.forges[repo_names.forge_of(repo.name)]
    api = (forge.api_url or KINDS[forge.kind].api_url).rstrip("/").replace("://api.", "://", 1)
    default = f"{api.rpartition('/api/')[0] or api}/{repo.path}/{NEW_ISSUE[forge.kind]}"
    report = read_report(text[:LONGEST_TEXT])
    form = (config.repo(repo.name).new_issue_url or default).replace("{title}", quote(report.title, safe=""))
    body = report.body
    while body and len(form) + len(quote(body, safe="")) > LONGEST_ADDRESS:
        body = body[: len(body) * 9 // 10]
    return NewIssue(form.replace("{body}", quote(body, safe="")), body != report.body or len(text) > LONGEST_TEXT)


def _quoted(fix: Fix) -> Markup:
    """As in a comment, secrets are hidden and only a maintainer's links can be followed."""
    return markdown(inert(fix.text, trusted=fix.by_maintainer))
