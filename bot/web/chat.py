"""Questions from chat: POST /chat/NAME for an app with a public address, and the answer for any app."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from flask import Blueprint, Response, abort

from bot.alerts.replies import reply_lines
from bot.alerts.wording import Words
from bot.chat.listening import Listener, Question, listener_for
from bot.chat.message import Message
from bot.comment.language import language_of
from bot.config.chat import hears_of
from bot.store import operations, repos
from bot.store.repos import Repo
from bot.sync.discovery import follow_found
from bot.triage.triager import NoModelError
from bot.worker.context import Context
from classifier.answer import Answer


def chat_listeners(context: Context) -> dict[str, Listener]:
    return {name: listener_for(app, partial(answer, context, name)) for name, app in context.config.chat_apps.items()}


def chat_routes(context: Context, listeners: Mapping[str, Listener]) -> Blueprint:
    routes = Blueprint("chat", __name__)

    @routes.post("/chat/<name>")
    def receive(name: str) -> Response:
        # With no secret, the libraries would take any request as authentic.
        if name not in listeners or not context.config.chat_apps[name].secret_env:
            abort(404, "No such app takes events here.")
        return listeners[name].handle_request()

    return routes


def answer(context: Context, app: str, question: Question) -> Message | None:
    if not operations.claim_chat_event(context.database, app, question.id, context.clock.now()):
        return None
    follow_found(context.database, context.config)
    with context.database.reading() as db:
        stored = repos.everything(db)
    config, named = context.config, context.config.chat_apps[app].channels.get(question.channel)
    heard = [repo for repo in stored if hears_of(named, repo.name, private=repo.private)]
    hidden = [repo.name for repo in stored if repo.private is not False and repo not in heard]
    served = [repo for repo in heard if repo.name in config.served]
    asked = [repo for repo in served if config.repo(repo.name).mode != "shadow"]
    if served and not asked:
        return None
    words, text = Words(language_of("", question.text)), question.text.strip()
    if not text:
        return Message([words.line("no question")])
    found = [it for it in _answers(context, asked, hidden, text) if it.says_more_than_labels]
    return Message(list(reply_lines(max(found, key=_confidence), words)) if found else [words.line("nothing")])


def _answers(context: Context, asked: list[Repo], hidden: list[str], text: str) -> list[Answer]:
    answers = []
    for repo in asked:
        with suppress(NoModelError):
            answers.append(context.triager.ask(repo, text, hidden).answer)
    return answers


def _confidence(found: Answer) -> tuple[bool, float]:
    return bool(found.reply), max((match.confidence for match in found.named_matches), default=0.5)
