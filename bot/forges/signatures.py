"""Signs webhook bodies, and compares secrets in constant time."""

import hashlib
import hmac


def sign(body: bytes, secret: str) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()


def same_secret(given: str | None, expected: str) -> bool:
    # WSGI hands over a header's bytes as Latin-1.
    return given is not None and hmac.compare_digest(given.encode("latin-1", "replace"), expected.encode())
