"""A request's user and repository, and the helpers that link to, render and return to pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from flask import Flask, abort, current_app, g, redirect, render_template, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from bot.base import repo_names
from bot.config import RepoConfig
from bot.feedback.maintainer import Maintainer
from bot.models.label_totals import current_reports
from bot.store import labels, repos
from bot.store.listings import overview
from bot.store.repos import Repo
from bot.triage.triager import NoModelError
from bot.web.access.viewer import Viewer
from bot.web.dashboard import notices
from bot.web.dashboard.notices import Notice, Undo
from bot.worker.context import Context
from classifier.labels import LabelModel, LabelReport
from classifier.tracker import Tracker

# /inbox?page=2, but not //example.org or /\example.org
LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


@dataclass(frozen=True)
class Visit:
    context: Context
    repo: Repo
    viewer: Viewer

    @property
    def may_triage(self) -> bool:
        return self.viewer.may_triage(self.repo)

    @cached_property
    def hidden(self) -> list[str]:
        """The private repositories that are not the viewer's, which may be among this one's upstream."""
        return [it.name for it in _stored_repos() if it.private is not False and not self.viewer.may_see(it)]

    @cached_property
    def config(self) -> RepoConfig:
        return self.context.settings(self.repo)

    @cached_property
    def now(self) -> datetime:
        return self.context.clock.now()

    @cached_property
    def label_model(self) -> LabelModel:
        """The live one. It is immutable, so it can be read without holding up triage."""
        with self.context.triager.model(self.repo.name) as model:
            return model.labels

    @cached_property
    def tracker(self) -> Tracker:
        return self.context.triager.snapshot(self.repo)

    def label_reports(self, target: float | None = None) -> list[LabelReport]:
        """How each of the forge's labels does, at the current precision target or at another."""
        policy, model = (
            replace(self.config.label_policy, precision=target or self.config.labels.precision),
            self.label_model,
        )
        with self.context.database.reading() as db:
            return current_reports(model, policy, labels.existing(db, self.repo))

    @cached_property
    def label_thresholds(self) -> dict[str, float | None] | None:
        """None while there is no model."""
        try:
            return {report.name: report.threshold for report in self.label_reports()}
        except NoModelError:
            return None

    @property
    def maintainer(self) -> Maintainer:
        """Every change goes through here."""
        if not self.may_triage:
            abort(403, f"You may read {self.repo.path}, but not triage it.")
        return self.context.maintainer(self.repo, self.viewer.name)


def install(app: Flask, context: Context) -> None:
    app.extensions["dejabug"] = context
    app.jinja_env.globals.update(
        visible_repos=visible_repos, link=link, here=here, detail_link=detail_link, list_link=list_link
    )
    app.after_request(notices.clear_if_taken)


def current_context() -> Context:
    context: Context = current_app.extensions["dejabug"]
    return context


def visible_repos() -> dict[str, Repo]:
    """The served repositories that the viewer may see, in the config's order."""
    stored = {repo.name: repo for repo in _stored_repos() if g.viewer.may_see(repo)}
    return {name: stored[name] for name in current_context().config.served if name in stored}


def visit_to(typed: str | None) -> Visit:
    """With no name, it is to the first repository. One that is not the viewer's is as if it did not exist."""
    visible = visible_repos()
    name = repo_names.resolve(typed, visible) if typed else next(iter(visible), None)
    if name is None:
        abort(404, "That repository is not in the config, or not yours." if typed else "No repository is served yet.")
    return Visit(current_context(), visible[name], g.viewer)


def current_visit() -> Visit:
    """Returns the request's visit, which is to the repository in `?repo=`."""
    if "visit" not in g:
        g.visit = visit_to(request.args.get("repo"))
    visit: Visit = g.visit
    return visit


@contextmanager
def visiting(visit: Visit) -> Iterator[None]:
    """Makes links lead to another repository, for the part of a page that is about it."""
    own, g.visit = current_visit(), visit
    try:
        yield
    finally:
        g.visit = own


def _stored_repos() -> list[Repo]:
    if "stored_repos" not in g:
        with current_context().database.reading() as db:
            g.stored_repos = repos.everything(db)
    stored: list[Repo] = g.stored_repos
    return stored


def link(endpoint: str, **values: Any) -> str:
    return url_for(endpoint, repo=current_visit().repo.name, **values)


def detail_link(endpoint: str, **values: Any) -> str:
    """Links to one item of a list, and carries the list's page, search and preview along for `list_link`."""
    own_state = urlencode({name: value for name, value in request.args.items() if name != "repo"})
    state = own_state if (request.endpoint or "").endswith(".page") else request.args.get("list")
    return link(endpoint, list=state or None, **values)


def list_link(endpoint: str) -> str:
    """Links back to the list, as it was when the reader left it."""
    state = dict(parse_qsl(request.args.get("list", ""))) | {"repo": current_visit().repo.name}
    return f"{url_for(endpoint)}?{urlencode(state)}"


def here(**changes: object) -> str:
    """Returns this page's address with other arguments. None takes one out."""
    arguments = request.args.to_dict() | {"repo": current_visit().repo.name} | changes
    return f"{quote(request.path)}?{urlencode({k: v for k, v in arguments.items() if v not in (None, '')})}"


def render_page(template: str, **values: Any) -> str:
    visit = current_visit()
    with visit.context.database.reading() as db:
        waiting = overview.waiting(db, visit.repo)
    return render_template(template, visit=visit, waiting=waiting, notice=notices.take(), **values)


def local_address(wanted: str | None) -> str:
    return wanted if wanted and LOCAL_ADDRESS.fullmatch(wanted) else "/"


def go_back(notice: str, *, is_bad: bool = False, undo: Undo | None = None) -> AnyResponse:
    """Redirects to the page that the form was on, which shows the notice once, with an Undo button if given."""
    response = redirect(local_address(request.form.get("back")), 303)
    notices.send(response, Notice(notice, is_bad, undo))
    return response
