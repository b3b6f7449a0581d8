"""Questions from chat: POST /chat/NAME for an app with a public address, and the answer for any app."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from flask import Blueprint, Response, abort

from bot.alerts.replies import reply_lines
from bot.alerts.wording import Words
from bot.answer import Answer
from bot.chat.listening import Listener, Question, listener_for
from bot.chat.message import Message
from bot.comment.language import language_of
from bot.config.chat import hears_of
from bot.store import chat_events, repos
from bot.sync.discovery import follow_found
from bot.triage.triager import NoModelError
from bot.worker.context import Context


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
    if not chat_events.claim(context.database, app, question.id, context.clock.now()):
        return None
    words, text = Words(language_of("", question.text)), question.text.strip()
    if not text:
        return Message([words.line("no question")])
    found = [it for it in _answers(context, app, question.channel, text) if it.says_more_than_labels]
    return Message(list(reply_lines(max(found, key=_confidence), words)) if found else [words.line("nothing")])


def _answers(context: Context, app: str, channel: str, text: str) -> list[Answer]:
    follow_found(context.database, context.config)
    named, served = context.config.chat_apps[app].channels.get(channel), context.config.served
    with context.database.reading() as db:
        stored = repos.everything(db)
    heard = [repo for repo in stored if hears_of(named, repo.name, private=repo.private)]
    hidden = [repo.name for repo in stored if repo.private is not False and repo not in heard]
    answers = []
    for repo in (repo for repo in heard if repo.name in served):
        with suppress(NoModelError):
            answers.append(context.triager.ask(repo, text, hidden).answer)
    return answers


def _confidence(found: Answer) -> tuple[bool, float]:
    return bool(found.reply), max((match.confidence for match in found.likely_matches), default=0.5)
