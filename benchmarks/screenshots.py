"""Draws real traces as screenshots, and counts those that give their text's fingerprint.

    python -m benchmarks.screenshots ISSUE_FILE... [--styles tuning] [--count 20] [--keep FOLDER]

It needs the `ocr` extra, Chromium, and the fonts that the styles name. The two sets of styles get different traces.
"""

import argparse
import html
import io
import random
import re
import resource
import shutil
import statistics
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import sync_playwright

from bot.attachments.reading import read_attachment
from bot.base.clock import Clock
from bot.issues.files import read_issues
from classifier.report.attachments import LEFT_OUT, proofread, quotable_error
from classifier.settings import FrameRules
from classifier.traces import read
from classifier.traces.screenshots import WORD

MOST_LINES, LONGEST_LINE, TUNED_ON = 45, 400, 140
CODE_BLOCK = re.compile(r"```\w*\r?\n(.*?)```", re.S)
COLOURED = re.compile(r"&quot;.*?&quot;|\w+Error|-+&gt; ?\d+|\b\d+\b")
FILES = "src models __init__.py train.py utils.py tests README.md setup.cfg".replace(" ", "<br>")
WINDOWS = {
    "bare": "{}",
    "titled": "<div style='background:#888;color:#000;font:13px sans-serif;text-align:center'>zsh - 80x24</div>{}",
    "notebook": "<div style='display:flex;gap:14px'><div style='color:#36c'>In&nbsp;[7]:</div><div>"
    "<div style='border:1px solid #bbb;padding:6px;margin-bottom:8px'>run(config)</div>{}</div></div>",
    "editor": f"<div style='display:flex;gap:24px'><div style='font:13px/22px sans-serif;width:130px'>{FILES}</div>"
    "<div><div style='font:11px/30px sans-serif'>PROBLEMS &emsp; OUTPUT &emsp; TERMINAL</div>{}</div></div>",
}


class Style(NamedTuple):
    font: str
    ink: str
    paper: str
    accent: str
    columns: int
    window: str = "bare"
    # Of the display, and of the picture afterwards.
    density: float = 1
    scale: float = 1
    jpeg_quality: int | None = None
    wraps_words: bool = False


STYLES = {
    "tuning": [
        Style("14px/1.2 'DejaVu Sans Mono'", "#ddd", "#1e1e1e", "#ddd", 120),
        Style("13px/1.15 'Liberation Mono'", "#000", "#fff", "#c00", 80, "titled", density=2),
        Style("13px/1.35 'Hack'", "#222", "#fdd", "#080", 132, "notebook", wraps_words=True),
        Style("14px/1.3 'Fira Code'", "#ccc", "#282c34", "#e06c75", 143, "editor", density=1.25, jpeg_quality=70),
        Style("16px/1.1 'Inconsolata'", "#3f3", "#000", "#3f3", 97, density=2, scale=0.45, jpeg_quality=60),
        Style("13px/1.4 'JetBrains Mono'", "#bcbec4", "#2b2b2b", "#ff6b68", 157, "editor", density=1.5),
        Style("15px/1.2 'Noto Mono'", "#fff", "#300a24", "#8ae234", 91, "titled", jpeg_quality=55),
        Style("14px/1.25 'mononoki'", "#586e75", "#fdf6e3", "#268bd2", 110, density=2, scale=0.6),
        Style("14px/1.3 'Anonymous Pro'", "#d5d5d5", "#383838", "#5cf", 118, "notebook", 2, wraps_words=True),
        Style("16px/1.15 'Noto Sans Mono CJK SC'", "#eeedf0", "#012456", "#ff0", 126, scale=0.85, jpeg_quality=80),
        Style("14px/1.3 'Go Mono'", "#cdd6f4", "#1e1e2e", "#f38ba8", 104, "titled", density=1.25, jpeg_quality=65),
        Style("15px/1.3 'Fantasque Sans Mono'", "#24292f", "#f6f8fa", "#0550ae", 149, "editor"),
        Style("13px/1.45 'Hermit'", "#ebdbb2", "#282828", "#fabd2f", 88, density=2, scale=0.7),
        Style("14px/1.25 'FreeMono'", "#000", "#fff0f0", "#a00", 125, "notebook", 1.5, wraps_words=True),
        Style("16px/1.15 'Agave'", "#c0c0c0", "#0c0c0c", "#c0c0c0", 135, density=1.5, scale=0.75, jpeg_quality=75),
    ],
    "held-out": [
        Style("14px/1.3 'League Mono'", "#d8dee9", "#2e3440", "#88c0d0", 112, "editor", density=1.25, jpeg_quality=70),
        Style("15px/1.25 'Courier Prime'", "#111", "#fee", "#007427", 128, "notebook", wraps_words=True),
        Style("12px/1.5 'Monoid'", "#f8f8f2", "#282a36", "#ff79c6", 94, "titled", density=2, scale=0.65),
        Style("17px/1.15 'monofur'", "#383a42", "#fafafa", "#e45649", 140, density=1.5, scale=0.8, jpeg_quality=70),
        Style("14px/1.3 'Courier Prime Code'", "#e5e5e5", "#000", "#f14c4c", 101),
    ],
}


def traces_in(files):
    """One code block for each crash, of those that fit on a screen."""
    blocks = (block for name in files for issue in read_issues(name) for block in CODE_BLOCK.findall(issue.body))
    found = {}
    for lines in (block.rstrip().splitlines() for block in blocks):
        if 0 < len(lines) <= MOST_LINES and max(map(len, lines)) <= LONGEST_LINE:
            reading = read(text := "\n".join(lines))
            if reading.traces and reading.fingerprint:
                found.setdefault(reading.fingerprint, text)
    return list(found.values())


def drawn(browser, text, style):
    coloured = COLOURED.sub(rf"<span style='color:{style.accent}'>\g<0></span>", html.escape(text))
    if not style.wraps_words:
        wrapping = "white-space:break-spaces;line-break:anywhere"
    else:
        wrapping = "white-space:pre-wrap;overflow-wrap:anywhere"
    screen = WINDOWS[style.window].format(f"<div style='width:{style.columns + 0.5}ch;{wrapping}'>{coloured}</div>")
    look = f"font:{style.font};color:{style.ink};background:{style.paper};font-variant-ligatures:none"
    page = browser.new_page(device_scale_factor=style.density, viewport={"width": 1800, "height": 600})
    page.set_content(f'<main style="{look};padding:6px;width:max-content">{screen}</main>')
    image, saved = Image.open(io.BytesIO(page.locator("main").screenshot())).convert("RGB"), io.BytesIO()
    page.close()
    image = image.resize((round(image.width * style.scale), round(image.height * style.scale)))
    image.save(saved, "JPEG" if style.jpeg_quality else "PNG", quality=style.jpeg_quality)
    return saved.getvalue()


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--styles", choices=STYLES, default="held-out")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="Save each picture and its text here.")
    options = parser.parse_args()
    texts = traces_in(options.files)
    random.Random(0).shuffle(texts)
    texts = (texts[:TUNED_ON] if options.styles == "tuning" else texts[TUNED_ON:])[: options.count]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        images = [drawn(browser, text, style) for text, style in zip(texts, cycle(STYLES[options.styles]))]
        browser.close()
    seconds, counts = [], Counter()
    for place, (text, image) in enumerate(zip(texts, images, strict=True)):
        before, attachment = cpu_seconds(), read_attachment("", image, Clock())
        seconds.append(cpu_seconds() - before)
        wanted, reading = read(text).fingerprint, read(attachment.text)
        quote = quotable_error(attachment, reading) or ""
        results = {
            "same fingerprint": reading.fingerprint == wanted,
            "joins its known crash": read(proofread(attachment, {wanted}, FrameRules()).text).fingerprint == wanted,
            "quoted": bool(quote),
            "quoted whole": bool(quote) and LEFT_OUT not in quote,
            "quoted with a false word": not set(WORD.findall(quote)) <= set(WORD.findall(text)),
        }
        counts.update(name for name, holds in results.items() if holds)
        print(
            place, f"{seconds[-1]:.1f} s", [name for name, holds in results.items() if holds], quote[:100], flush=True
        )
        if options.keep:
            (options.keep / f"{place}.txt").write_text(f"{text}\n\n----\n\n{attachment.text}")
            (options.keep / f"{place}.img").write_bytes(image)
    print(f"Of {len(texts)}: {dict(counts)}")
    print(
        f"CPU seconds for an image, start-up included: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}"
    )
    print(f"Most memory of any child process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
