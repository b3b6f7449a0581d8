"""What is read of a file, and each limit. The reader's process has its cap on memory in all that pass a limit."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as with_settings
from hypothesis import strategies as st

from bot.attachments import reading
from bot.attachments.reading import read_attachment
from bot.attachments.unpacking import MOST_LOGS_IN_ARCHIVE, contents_of
from bot.base.clock import Clock
from bot.base.errors import UserError
from classifier.traces import read
from tests.support.attachments import LOG, NOISE, TRACE, needs_ocr, screenshot

CRASH = read(TRACE).fingerprint
SHORT = f"{NOISE[:500]}\n{TRACE}\n".encode()


def zipped(**members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return saved.getvalue()


def tarred(content):
    saved, member = io.BytesIO(), tarfile.TarInfo("logs/app.log")
    member.size = len(content)
    with tarfile.open(fileobj=saved, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return saved.getvalue()


def test_of_a_long_log_only_the_error_and_the_version_are_kept():
    text = contents_of(LOG + NOISE[:2000].encode())["text"]
    assert read(text).fingerprint == CRASH
    assert text.startswith("tidepool 2.3.0")
    assert len(text.splitlines()) <= len(TRACE.splitlines()) + 6


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(SHORT),
        tarred(SHORT),
        zipped(main_py="raise ValueError('error: no glaze')", quiet_log=NOISE[:500], app_log=SHORT),
        SHORT.decode().replace("\n", "\r\n").encode("utf-16"),
        b"\xef\xbb\xbf" + SHORT + b"cut \xe4\xb8",
    ],
    ids=["gzip", "tar", "zip", "PowerShell", "cut in a character"],
)
def test_a_log_is_read_however_it_was_saved(content):
    assert read(contents_of(content)["text"]).fingerprint == CRASH


def test_a_chinese_log_and_an_apple_report():
    chinese = TRACE.rpartition("\n")[0] + "\nValueError: 找不到配置文件，请检查路径是否正确以及文件是否存在"
    assert "找不到配置文件" in contents_of(chinese.encode("gbk"))["text"]
    report = (Path(__file__).parents[1] / "traces/samples/apple.ips").read_bytes()
    assert read(contents_of(zipped(Kiln_ips=report))["text"]).fingerprint == read(report.decode()).fingerprint


@pytest.mark.parametrize(
    "content",
    [
        b"",
        NOISE[:900].encode(),
        b"\x7fELF\0\0" + SHORT,
        zipped(main_py=SHORT),
        zipped(**{f"{n}_log": "fine" for n in range(MOST_LOGS_IN_ARCHIVE)}, last_log=SHORT),
    ],
    ids=["empty", "no error", "a program", "source code", "past the count"],
)
def test_nothing_is_kept_of_a_file_that_is_no_log_of_an_error(content):
    assert contents_of(content) == {"text": ""}


@with_settings(max_examples=60)
@given(st.sampled_from([gzip.compress(SHORT), tarred(SHORT), zipped(app_log=SHORT)]), st.data())
def test_a_damaged_archive_is_read_or_refused_with_a_reason(archive, data):
    place = data.draw(st.integers(0, len(archive)))
    damaged = archive[:place] + data.draw(st.binary(max_size=4)) + archive[place + data.draw(st.integers(1, 400)) :]
    try:
        assert "\0" not in contents_of(damaged)["text"]
    except UserError as error:
        assert "archive" in str(error)


def blank_png(width, height):
    """Its pixels are never read, so it has none."""
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(b""), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks
    )


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: bytes(25 * 2**20 + 1), "larger than 25 MB"),
        (lambda: gzip.compress(bytes(2**20)) * 4000, "unpacks to more than 50 MB"),
        (lambda: zipped(a_log=bytes(30 * 2**20), b_log=bytes(30 * 2**20)), "unpacks to more than 50 MB"),
        pytest.param(lambda: blank_png(60_000, 60_000), "more than 25,000,000 pixels", marks=needs_ocr),
        pytest.param(lambda: screenshot()[:900], "damaged image", marks=needs_ocr),
    ],
    ids=["bytes", "4 GB in a gzip", "two logs in a zip", "pixels", "a cut image"],
)
def test_a_file_past_a_limit_is_refused(make, reason):
    with pytest.raises(UserError, match=reason):
        read_attachment("file", make(), Clock())


def test_a_reader_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_SECONDS", 0.01)
    with pytest.raises(reading.TooSlowError):
        read_attachment("app.log", LOG, Clock())


def test_without_the_extra_a_command_says_how_to_get_it(dejabug, monkeypatch):
    monkeypatch.setattr(reading, "can_read_images", lambda: False)
    assert "uv tool install '.[ocr]'" in dejabug("traces", "-", input=screenshot(), status=1).output


def test_traces_takes_an_archive(dejabug):
    assert CRASH in dejabug("traces", "-", "--json", input=zipped(app_log=SHORT)).stdout
