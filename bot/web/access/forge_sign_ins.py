"""Sign-ins through a forge. The person's roles are asked for again every few minutes, with their own token."""

import hashlib
import json
from base64 import urlsafe_b64encode
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from threading import Lock
from typing import Any

from cryptography.fernet import Fernet

from bot.base.clock import Clock
from bot.base.repo_names import forge_of
from bot.config import Config
from bot.forges import errors
from bot.forges.errors import ForgeError, UnavailableError
from bot.forges.interface import Forge
from bot.forges.oauth import OAuthApp, OAuthToken
from bot.store import access, repos
from bot.store.access import SignIn
from bot.store.database import Database
from bot.web.access.tokens import digest_of
from bot.web.access.viewer import RefusedError, Viewer

CHECKED_EVERY = timedelta(minutes=2)
# While the forge is down, what it last said holds this long.
TRUSTED_FOR = timedelta(minutes=10)


class ForgeSignIns:
    def __init__(self, database: Database, config: Config, clock: Clock, forges: Mapping[str, Forge]) -> None:
        self._forges = forges
        self._database, self._config, self._clock = database, config, clock
        self.apps = {name: OAuthApp(forge, clock) for name, forge in config.forges.items() if forge.oauth_client_id}
        # A refresh token works once, so a person's requests take turns.
        self._turns: defaultdict[str | None, Lock] = defaultdict(Lock)

    def proof(self, forge: str, token: OAuthToken, cookie: str) -> dict[str, Any]:
        """What to store for a new sign-in."""
        login, roles = self.apps[forge].forge_as(token).login(), self._roles(forge, token)
        if not roles:
            raise RefusedError(f"{login} is a member of no repository that this bot serves.", 403)
        person = {"forge": forge, "login": login, "roles": roles, "teams": self._teams(forge, token)}
        return person | {"forge_token": _sealed(token, cookie), "checked_at": self._clock.now()}

    def viewer(self, sign_in: SignIn, cookie: str) -> Viewer | None:
        """None once the forge no longer vouches for the person."""
        current: SignIn | None = sign_in
        if self._age(sign_in) >= CHECKED_EVERY:
            with self._turns[sign_in.login]:
                current = self._checked(cookie)
        is_valid = current and current.roles and current.forge in self.apps
        return (
            Viewer(current.login or "", roles=current.roles, teams=current.teams or ())
            if current and is_valid
            else None
        )

    def _checked(self, cookie: str) -> SignIn | None:
        stored = self._stored(cookie)
        if not (stored and stored.forge in self.apps and stored.forge_token) or self._age(stored) < CHECKED_EVERY:
            return stored
        try:
            token = self.apps[stored.forge].renewed(json.loads(_cipher(cookie).decrypt(stored.forge_token)))
            self._change(cookie, forge_token=_sealed(token, cookie))
            roles, teams = self._roles(stored.forge, token), self._teams(stored.forge, token)
            self._change(cookie, roles=roles, teams=teams, checked_at=self._clock.now())
        except UnavailableError:
            if self._age(stored) >= TRUSTED_FOR:
                raise RefusedError("The forge is not answering, so your rights cannot be checked.", 503) from None
        except ForgeError:
            with self._database.writing() as db:
                access.remove_sign_in(db, digest_of(cookie))
        return self._stored(cookie)

    def _roles(self, forge: str, token: OAuthToken) -> dict[str, str]:
        synced = {name for name in self._config.synced_repos if forge_of(name) == forge}
        with self._database.reading() as db:
            names = {repo.path: repo.name for repo in repos.everything(db) if repo.name in synced}
        person, bot = self.apps[forge].forge_as(token), self._forges[forge]
        roles = person.roles(names)
        # An organisation on GitHub can hide its repositories from OAuth applications. The bot's own token sees them.
        shown = {path.partition("/")[0] for path in roles}
        for path in names if self._config.forges[forge].kind == "github" else ():
            with suppress(errors.NotFoundError, errors.RefusedError):
                is_hidden = path.partition("/")[0] not in shown
                if is_hidden and bot.is_member(path, person.login()) and bot.may_triage(path, person.login()):
                    roles[path] = "triage"
        return {names[path]: role for path, role in roles.items()}

    def _teams(self, forge: str, token: OAuthToken) -> list[str]:
        """Teams give no rights, so a forge that does not list them keeps nobody out."""
        try:
            return self.apps[forge].forge_as(token).teams()
        except ForgeError:
            return []

    def _age(self, sign_in: SignIn) -> timedelta:
        return self._clock.now() - sign_in.checked_at if sign_in.checked_at else TRUSTED_FOR

    def _stored(self, cookie: str) -> SignIn | None:
        with self._database.reading() as db:
            return access.find_sign_in(db, digest_of(cookie), self._clock.now())

    def _change(self, cookie: str, **values: Any) -> None:
        with self._database.writing() as db:
            access.change_sign_in(db, digest_of(cookie), **values)


def _sealed(token: OAuthToken, cookie: str) -> str:
    return _cipher(cookie).encrypt(json.dumps(token).encode()).decode()


def _cipher(cookie: str) -> Fernet:
    """Only the person's browser holds the key, so the database alone gives no one their token."""
    return Fernet(urlsafe_b64encode(hashlib.sha256(f"forge token {cookie}".encode()).digest()))
