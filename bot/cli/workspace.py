"""What a command works on: the config, the database, and the repository that `--repo` names."""

from functools import cached_property
from typing import TYPE_CHECKING

from bot.base import repo_names
from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.base.errors import UserError, did_you_mean
from bot.base.logs import keep_out_of_logs
from bot.config import Config, load_config
from bot.config.secrets import load_secrets
from bot.store import issues, repos
from bot.store.database import Database, database_exists, database_url, make_private_home
from bot.store.operations import RequestLedger
from bot.store.repos import Repo

if TYPE_CHECKING:
    from bot.forges.interface import Forge


class Workspace:
    def __init__(self, environment: Environment | None = None, *, needs_config: bool = False) -> None:
        self.environment = environment or Environment.current()
        path = self.environment.config_path
        load_secrets(self.environment)
        self.config = load_config(path) if needs_config or path.exists() else Config()
        if needs_config and not self.config.repos:
            raise UserError(f"{path} lists no repository. Add one under 'repos', as FORGE:OWNER/NAME.")

    @cached_property
    def database(self) -> Database:
        """Opens the database, and creates it if there is none."""
        url = database_url(self.environment)
        make_private_home(self.environment)
        database = Database(url)
        if self.config.wildcards:
            with database.reading() as db:
                self.config.take_found(repos.found_names(db))
        return database

    def require_database(self) -> Database:
        """Opens the database, but never creates one: the command may have been run in the wrong folder."""
        if not database_exists(self.environment):
            raise UserError(
                f"There is no database in {self.environment.home.absolute()}. Run this in the bot's "
                "folder, or set DEJABUG_HOME or DATABASE_URL. `dejabug sync`, `import` or `migrate` makes a new one."
            )
        return self.database

    @property
    def home_is_deliberate(self) -> bool:
        """Whether the state folder was named in full, or the config shows that this is the bot's folder."""
        config = self.environment.config_path
        return self.environment.home.is_absolute() or (config.exists() and not config.is_absolute())

    def forge(self, name: str, clock: Clock) -> "Forge":
        # PyGithub is slow to import, and most commands never meet a forge.
        from bot.forges.kinds import connect, secret_of, token_of

        keep_out_of_logs(token_of(self.config.forges[name]), secret_of(self.config.forges[name]))
        return connect(self.config.forges[name], clock, RequestLedger(self.database, name))

    def stored_names(self) -> list[str]:
        if not database_exists(self.environment):
            return []
        with self.database.reading() as db:
            return repos.names(db)

    def full_name(self, typed: str) -> str:
        """Resolves a typed name against the config and the store. An unknown name is a new repository's."""
        if not typed.strip():
            raise UserError("--repo needs a name, such as octo/widgets.")
        return (
            repo_names.resolve(typed, self.config.synced_repos)
            or repo_names.resolve(typed, self.stored_names())
            or typed
        )

    def repo(self, name: str) -> Repo:
        with self.database.writing(lock="repositories") as db:
            repo = repos.ensure(db, name)
            # A command that is run without the repository's config must not take its mirrors away.
            if repo.mirror_accounts is None or repo_names.forge_of(name) in self.config.forges:
                issues.credit_mirrors(db, repo, self.config.mirror_accounts(name))
            return repos.by_id(db, repo.id)

    def stored_repo(self, typed: str) -> Repo:
        name, stored = self.full_name(typed), self.stored_names()
        if name not in stored and repo_names.path_of(name) not in stored:
            raise UserError(
                f"Nothing is stored for '{typed}'.{did_you_mean(typed, stored)} "
                f"`dejabug sync` or `dejabug import FILE --repo {typed}` stores its issues."
            )
        return self.repo(name)

    def configured_name(self, typed: str) -> str:
        if name := repo_names.resolve(typed, self.config.synced_repos):
            return name
        hint = did_you_mean(typed, self.config.synced_repos)
        raise UserError(f"'{typed}' is not under 'repos' in {self.environment.config_path}.{hint}")
