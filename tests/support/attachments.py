"""Made-up logs and screenshots of the sample's solved crash, and a fake forge's place for them."""

import io
import re
from importlib.resources import files
from uuid import uuid4

import pytest
from PIL import Image, ImageDraw, ImageFont
from werkzeug import Request, Response

from bot.attachments.reading import can_read_images
from tests.support.samples import ITS_ORIGINAL, TRACKER

TRACE = re.search(r"Traceback.*?(?=\s*```)", next(it.body for it in TRACKER if it.number == ITS_ORIGINAL), re.S)[0]
ERROR = TRACE.splitlines()[-1].removeprefix("sqlite3.")
NOISE = "".join(f"2026-03-01 12:00:{step % 60:02} INFO decoded clip {step}\n" for step in range(3000))
LOG = f"tidepool 2.3.0 starting\n{NOISE}{TRACE}\n".encode()
PATHS = {
    "github": "/user-attachments/files/{number}/app.log",
    "gitea": "/attachments/{id}",
    "gitlab": "/uploads/{id.hex}/app.log",
    "gitcode": "/user-images/assets/{number}/{id}/app.log",
}

needs_ocr = pytest.mark.skipif(not can_read_images(), reason="needs the `ocr` extra")


def screenshot(text=TRACE, columns=84, ink="#ddd", paper="#1e1e1e", kind="PNG"):
    """As a terminal of that width shows it."""
    font = ImageFont.truetype(str(files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSansMono.ttf"), 15)
    rows = [line[start : start + columns] for line in text.splitlines() for start in range(0, len(line), columns)]
    image, saved = Image.new("RGB", (9 * columns + 16, 19 * len(rows) + 12), paper), io.BytesIO()
    ImageDraw.Draw(image).multiline_text((8, 6), "\n".join(rows), ink, font, spacing=5)
    image.save(saved, kind)
    return saved.getvalue()


class Uploads:
    """Serves files at a fake forge's attachment addresses. A file may be a function that gives the reply."""

    def __init__(self, forge):
        self._forge, self._files, self._app, self.requests = forge, {}, forge.app.wsgi_app, []
        forge.app.wsgi_app = self._serve

    def add(self, file):
        path = PATHS[self._forge.kind].format(number=len(self._files), id=uuid4())
        self._files[path] = file
        return path if self._forge.kind in ("gitea", "gitlab") else self._forge.url + path

    def _serve(self, environ, start):
        request = Request(environ)
        file = next((file for path, file in self._files.items() if request.path.endswith(path)), None)
        if file is None:
            return self._app(environ, start)
        self.requests.append(request)
        return (file() if callable(file) else Response(file))(environ, start)
