"""The checks behind `dejabug doctor`. They only read from the forge: nothing is posted."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Literal

from bot.base.clock import Clock
from bot.base.errors import UserError, did_you_mean
from bot.base.repo_names import forge_of, path_of
from bot.base.text import counted
from bot.cli.workspace import Workspace
from bot.comment import Composer
from bot.config import ForgeConfig, RepoConfig
from bot.evaluation.upstream import ISSUES_READ, upstream_advice
from bot.forges import kinds
from bot.forges.errors import ForgeError, NotFoundError, RefusedError, UnavailableError
from bot.forges.interface import Access, Forge
from bot.forges.oauth import OAuthApp
from bot.models.embedding import embedded_share
from bot.models.encoder import why_unavailable
from bot.models.retrain import usable_model
from bot.store import events, issues, model_parts, repos, threads
from bot.sync.discovery import discover
from bot.sync.renames import follow_rename
from bot.triage.upstream import may_feed
from classifier.model import Model
from classifier.patterns import matches_any

SHORTEST_GOOD_SECRET = 16
FEWEST_COPIES = 5


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    subject: str
    text: str


def run_checks(workspace: Workspace) -> Iterator[Finding]:
    config = workspace.config
    for name, settings in config.forges.items():
        forge = workspace.forge(name, Clock())
        if name in map(forge_of, config.repos) or name not in map(forge_of, config.synced_repos):
            yield _secret(name, settings)
        token = _token(name, settings, forge)
        yield token
        if token.level == "ok":
            yield from _wildcards(workspace, name, forge)
        yield from _sign_in(name, settings, config.public_url)
        for repo in (repo for repo in config.synced_repos if forge_of(repo) == name):
            follow_rename(workspace.database, forge, repo, config.synced_repos)
            if token.level == "ok":
                yield from _permissions(workspace, repo, forge)
            yield from _stored_state(workspace, repo)


def _secret(name: str, settings: ForgeConfig) -> Finding:
    secret, variable = kinds.secret_of(settings), settings.secret_variable
    if secret is None and settings.poll_seconds:
        return Finding(
            "ok", name, f"It is polled every {settings.poll_seconds} s, and with no secret takes no webhooks."
        )
    if secret is None:
        return Finding("problem", name, f"{variable} is not set. Set it, and give the webhook the same secret.")
    if len(secret) < SHORTEST_GOOD_SECRET:
        return Finding("note", name, f"{variable} is short enough to guess. `openssl rand -hex 32` makes a good one.")
    return Finding("ok", name, "The webhook secret is set.")


def _token(name: str, settings: ForgeConfig, forge: Forge) -> Finding:
    variable = settings.token_variable
    if kinds.token_of(settings) is None:
        wanted = "the text of the app's .pem file" if settings.app_id else "a token that may read and write issues"
        return Finding("problem", name, f"{variable} is not set. Set it to {wanted}.")
    credential = "app's key" if settings.app_id else "token"
    try:
        return Finding("ok", name, f"The {credential} works, and belongs to {forge.login()}.")
    except (UnavailableError, NotFoundError) as error:
        also = ", 'app_id'" if settings.app_id else ""
        return Finding("problem", name, f"{error}. Check 'api_url'{also} and the network.")
    except ForgeError as error:
        return Finding("problem", name, f"The {credential} was refused ({error}). Put a new one in {variable}.")


def _wildcards(workspace: Workspace, name: str, forge: Forge) -> Iterator[Finding]:
    config = workspace.config
    try:
        discover(workspace.database, config, name, forge)
    except ForgeError as error:
        yield Finding("problem", name, f"Its repositories cannot be listed ({error}). Check the owner and the token.")
        return
    for wildcard in (it for it in config.wildcards if forge_of(it) == name):
        count = sum(matches_any(repo, [wildcard]) for repo in config.served)
        covered = counted(count, "repository", "repositories")
        yield Finding("ok" if count else "note", name, f"{wildcard} covers {covered}.")


def _sign_in(name: str, settings: ForgeConfig, public_url: str | None) -> Iterator[Finding]:
    if settings.oauth_client_id:
        try:
            OAuthApp(settings, Clock())
        except UserError as error:
            yield Finding("problem", name, str(error))
            return
        callback = f"{(public_url or '').rstrip('/')}/sign-in/{name}/callback"
        yield Finding("ok", name, f"People can sign in through it, if its application redirects to {callback}.")


def _permissions(workspace: Workspace, name: str, forge: Forge) -> Iterator[Finding]:
    config = workspace.config.repo(name) if name in workspace.config.served else None
    try:
        access = forge.access(workspace.repo(name).path)
        path = access.path or path_of(name)
        existing = [label.name for label in forge.labels(path)]
    except ForgeError as error:
        yield Finding("problem", name, f"It cannot be read ({error}). Check its name, and that the token covers it.")
        return
    yield Finding("ok", name, "The token can read it.")
    if path.casefold() != path_of(name).casefold():
        yield Finding("note", name, f"It is now {path} on the forge. The bot follows it, under its name in the config.")
    yield from _project_rights(name, path, forge, workspace.config.repo(name).docs)
    if config:
        listed = config.labels
        for pattern in (*listed.apply, *listed.allow, *listed.deny, *chain(*listed.families)):
            if pattern != "*" and not any(matches_any(label, [pattern]) for label in existing):
                yield Finding("note", name, f"No label matches '{pattern}'.{did_you_mean(pattern, existing)}")
        yield from _may_read_roles(name, path, forge, is_shadow=config.mode == "shadow")
    if config and config.mode != "shadow":
        yield _may_comment(name, access, workspace.config.forges[forge_of(name)])
        if config.labels.apply:
            yield _may_label(name, path, access, forge)


def _project_rights(name: str, path: str, forge: Forge, docs: Collection[str]) -> Iterator[Finding]:
    project, now = forge.project, Clock().now()
    reads: dict[str, Callable[[], object]] = {
        "pull requests": partial(project.change_page, path, now, None),
        "releases": partial(project.releases, path),
        "docs": partial(project.folder, path, "") if docs else list,
        "discussions": partial(project.discussion_page, path, now, None),
    }
    for part, read in reads.items():
        try:
            read()
        except (NotFoundError, RefusedError):
            with suppress(ForgeError):
                if project.is_switched_off(path, part):
                    yield Finding("ok", name, f"Its {part} are switched off.")
                    continue
            advice = f"If it has any, give the token {project.grants[part]}."
            yield Finding("note", name, f"Its {part} cannot be read, so the bot goes without. {advice}")
        except ForgeError as error:
            yield Finding("note", name, f"The forge does not say if its {part} may be read ({error}).")


def _may_read_roles(name: str, path: str, forge: Forge, *, is_shadow: bool) -> Iterator[Finding]:
    try:
        forge.may_triage(path, forge.login())
    except RefusedError:
        text = "The account may not look up people's roles, so /dejabug commands are ignored. Give it write access."
        yield Finding("note" if is_shadow else "problem", name, text)
    except ForgeError as error:
        yield Finding("note", name, f"The forge does not say if this account may look up people's roles ({error}).")


def _may_comment(name: str, access: Access, settings: ForgeConfig) -> Finding:
    if access.can_comment is None:
        return Finding("note", name, "The forge does not say if this token may comment. It needs to write issues.")
    if access.can_comment:
        return Finding("ok", name, "The token may comment.")
    if settings.app_id:
        return Finding("problem", name, "The app may not comment. Install it there, with write access to issues.")
    return Finding("problem", name, "The token may not comment. Give it the 'repo' or 'public_repo' scope.")


def _may_label(name: str, path: str, access: Access, forge: Forge) -> Finding:
    try:
        can_label = forge.may_triage(path, forge.login()) if access.can_label is None else access.can_label
    except ForgeError as error:
        return Finding("note", name, f"The forge does not say if this account may set labels ({error}).")
    if can_label:
        return Finding("ok", name, "The account may set labels.")
    return Finding("problem", name, "The account may not set labels. Give it a role that can triage issues.")


def _stored_state(workspace: Workspace, name: str) -> Iterator[Finding]:
    config, repo = workspace.config.repo(name), workspace.repo(name)
    try:
        Composer(name, config)
    except UserError as error:
        yield Finding("problem", name, str(error))
    yield from (_model(workspace, name), _embeddings(workspace, name))
    with workspace.database.reading() as db:
        account, count = issues.busiest_unlisted_mirror(db, repo)
    if count >= FEWEST_COPIES:
        hint = f"If that is a mirror, list it under 'mirror_accounts' of the forge {forge_of(name)}."
        yield Finding(
            "note",
            name,
            f"{account} filed {count:,} issues that name another author, and counts as their author. {hint}",
        )
    if name not in workspace.config.served:
        return
    with workspace.database.reading() as db:
        last_event, newest = events.last_received(db, repo), threads.newest(db, repo, ISSUES_READ)
        upstream = [source for source in (repos.find(db, other) for other in config.all_upstream) if source]
    if last_event:
        yield Finding("ok", name, f"The last webhook came on {last_event:%Y-%m-%d at %H:%M} UTC.")
    elif not workspace.config.forges[forge_of(name)].poll_seconds:
        yield Finding(
            "note", name, f"No webhook has come yet. Point one at /webhooks/{forge_of(name)} on this service."
        )
    for source in upstream:
        is_named = source.name in workspace.config.repos.get(name, RepoConfig()).all_upstream
        if is_named and source.synced_at and not may_feed(source, repo, config.private_upstream):
            rule = "It is searched only from a private repository that lists it under 'private_upstream'."
            yield Finding("problem", name, f"{source.name} is not known to be public. {rule}")
    if advice := upstream_advice(newest, name, config):
        yield Finding("note", name, advice)
    if config.paused or config.mode == "shadow":
        yield Finding("note", name, f"Nothing is posted: it is {'paused' if config.paused else 'in shadow mode'}.")


def _embeddings(workspace: Workspace, name: str) -> Finding:
    config = workspace.config.repo(name)
    with workspace.database.reading() as db:
        share = embedded_share(db, workspace.repo(name), config)
    if share is None:
        return Finding("ok", name, "Embeddings are switched off, so matching goes by words alone.")
    if trouble := why_unavailable(config):
        return Finding("note", name, f"Matching goes by words alone. {trouble}")
    return Finding("ok", name, f"{share[0]:,} of {share[1]:,} issues and pull requests are embedded.")


def _model(workspace: Workspace, name: str) -> Finding:
    stored = usable_model(workspace.database, workspace.repo(name), workspace.config.repo(name))
    if stored is None:
        advice = "Run `dejabug sync` and `dejabug train`, or let `dejabug serve` do both."
        return Finding("note", name, f"There is no usable model yet. {advice}")
    try:
        with workspace.database.reading() as db:
            Model.from_bytes(model_parts.read(db, stored.content_key))
    except ValueError:
        return Finding("problem", name, "The model is damaged. `dejabug train` builds a new one.")
    return Finding(
        "ok", name, f"The model was trained on {stored.issue_count:,} issues, on {stored.trained_at:%Y-%m-%d}."
    )
