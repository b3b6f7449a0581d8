"""A real Gitea on a free loopback port, and people who use its API."""

import os
import pwd
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from tests.support.process import free_port, wait_for

ADMIN, PASSWORD = "site-admin", "made-up-password"
BOT_SCOPES = ["write:issue", "read:repository", "read:user", "read:organization"]
SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[log]
LEVEL = Error
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


class GiteaServer:
    def __init__(self, url, launch):
        self.url, self.api_url, self._launch = url, f"{url}/api/v1", launch
        self._session = requests.Session()
        self._session.trust_env = False
        self._admin_token = None
        self._users = {ADMIN}

    def start(self):
        self._process = self._launch()
        wait_for(lambda: self._process.poll() is not None or self.is_up())
        assert self._process.poll() is None

    def stop(self):
        self._process.kill()
        self._process.wait()

    def is_up(self):
        return self._session.get(f"{self.url}/api/healthz", timeout=10).ok

    def call(self, user, verb, path, **body):
        """Acts as `user`, who is signed up on first use."""
        self._sign_up(user)
        self._admin_token = self._admin_token or self.token(ADMIN, ["all"])
        headers = {"Authorization": f"token {self._admin_token}", "Sudo": user}
        return self._send(verb, path, json=body or None, headers=headers)

    def upload(self, user, path, name, content):
        headers = {"Authorization": f"token {self._admin_token}", "Sudo": user}
        return self._send("POST", path, files={"attachment": (name, content)}, headers=headers)

    def token(self, user, scopes=BOT_SCOPES):
        self._sign_up(user)
        body = {"name": os.urandom(8).hex(), "scopes": scopes}
        return self._send("POST", f"/users/{user}/tokens", json=body, auth=(user, PASSWORD))["sha1"]

    def _sign_up(self, user):
        if user not in self._users:
            account = {"username": user, "email": f"{user}@example.org", "password": PASSWORD}
            self.call(ADMIN, "POST", "/admin/users", **account, must_change_password=False)
            self._users.add(user)

    def _send(self, verb, path, **options):
        reply = self._session.request(verb, self.api_url + path, timeout=60, **options)
        assert reply.ok, f"{verb} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None


@contextmanager
def running_gitea(binary):
    # Not under pytest's own folder, which another user cannot enter.
    with TemporaryDirectory(prefix="gitea-") as folder:
        port, settings = free_port(), Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(port=port))
        command, options = [binary, "--config", settings], _process_options(binary, folder, settings)
        subprocess.run([*command, "migrate"], check=True, **options)
        account = [f"--username={ADMIN}", f"--password={PASSWORD}", "--email=admin@example.org"]
        create = ["admin", "user", "create", "--admin", "--must-change-password=false", *account]
        subprocess.run([*command, *create], check=True, **options)
        server = GiteaServer(f"http://127.0.0.1:{port}", lambda: subprocess.Popen([*command, "web"], **options))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def _process_options(binary, folder, settings):
    """Gitea is not meant to run as root."""
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    for path in (folder, settings):
        os.chown(path, user.pw_uid, -1)
    # Its git is installed beside it.
    search_path = f"{Path(binary).parent}{os.pathsep}{os.defpath}"
    variables = {"HOME": folder, "GITEA_WORK_DIR": folder, "USER": user.pw_name, "PATH": search_path}
    options = {"env": variables, "cwd": folder, "stdout": subprocess.DEVNULL}
    return options | ({"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.getuid() == 0 else {})
