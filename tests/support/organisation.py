"""What a fake forge has above its one repository: the owner's list, and an OAuth provider."""

import hashlib
from base64 import urlsafe_b64encode
from urllib.parse import urlencode
from uuid import uuid4

from flask import jsonify, redirect, request

CLIENT_ID, CLIENT_SECRET = "made-up-client", "made-up-client-secret"


class Organisation:
    def __init__(self, fake):
        self.fake, self.lists_it, self.is_down = fake, True, False
        # Who is at the browser, and each person's role: "read" or "triage".
        self.at_browser, self.roles = None, {}
        # On GitHub, an organisation can hide its repositories from OAuth applications.
        self.restricts_oauth = False
        self.tokens, self._grants = {}, {}
        self.hooks = []
        fake.repo_route("POST", "/hooks", self.add_hook)
        prefix = "" if fake.kind in ("gitlab", "gitcode") else "/login"
        fake.app.get(f"{prefix}/oauth/authorize")(self.authorize)
        fake.app.post(f"{prefix}/oauth/{'access_token' if prefix else 'token'}")(self.issue_token)
        fake.app.before_request_funcs[None].insert(0, self.answer_for_a_person)
        fake.route("GET", "/groups/<name>/projects" if fake.kind == "gitlab" else "/orgs/<name>/repos", self.list_repos)

    def add_hook(self):
        self.hooks.append(request.get_json())
        return {"id": len(self.hooks)}, 201

    def list_repos(self, name):
        is_there = self.lists_it and self.fake.tracker.path.startswith(f"{name}/")
        archived = {
            "gitlab": [],
            "gitcode": [{"id": 7, "full_name": "Old", "namespace": {"path": name}, "path": "old", "status": "关闭"}],
        }.get(self.fake.kind, [{"id": 7, "full_name": f"{name}/old", "archived": True}])
        return self.fake.numbered_page([self.listed()] * is_there + archived)

    def listed(self, role=None):
        tracker, rights = self.fake.tracker, {"pull": True, "push": role == "triage"}
        names = dict.fromkeys(("full_name", "path_with_namespace"), tracker.path)
        if self.fake.kind == "gitcode":
            space, _, path = tracker.path.partition("/")
            names = {
                "full_name": "An Example / Tide Pool",
                "namespace": {"path": space},
                "path": path,
                "status": "开始",
            }
        key = "permission" if self.fake.kind == "gitcode" else "permissions"
        return names | {"id": tracker.id, "private": tracker.private, key: rights}

    def authorize(self):
        assert request.args["client_id"] == CLIENT_ID
        code = uuid4().hex
        self._grants[code] = self.at_browser, request.args["code_challenge"]
        return redirect(f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}")

    def issue_token(self):
        """A code or a refresh token works once, and a refresh ends the earlier token."""
        form = request.form
        login, challenge = self._grants.pop(form.get("code") or form["refresh_token"], (None, None))
        proof = urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).rstrip(b"=").decode()
        if not login or form["client_secret"] != CLIENT_SECRET or challenge not in (None, proof):
            return {"error": "invalid_grant"}, 400
        token, refresh = f"person-{uuid4().hex}", uuid4().hex
        self.tokens = {key: name for key, name in self.tokens.items() if name != login} | {token: login}
        self._grants[refresh] = login, None
        return {"access_token": token, "refresh_token": refresh, "token_type": "bearer", "expires_in": 3600}

    def answer_for_a_person(self):
        if "/oauth/" in request.path:
            return self.fake.app.view_functions[request.endpoint]()
        token = request.headers.get("Authorization", "").partition(" ")[2]
        if not token.startswith("person-"):
            return None
        if self.is_down or token not in self.tokens:
            return self.fake.error(503 if self.is_down else 401, "No")
        login = self.tokens[token]
        role = self.roles.get(login)
        if request.path.endswith("/user"):
            return {"login": login, "username": login}
        if request.path.endswith("/issues"):
            return jsonify([])
        is_enough = role == "triage" or (role and request.args.get("min_access_level", 0, int) < 15)
        return self.fake.numbered_page([self.listed(role)] if is_enough and not self.restricts_oauth else [])
