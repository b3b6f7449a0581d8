"""Finds and recognises the pieces of text in an image, with the `ocr` extra."""

import io
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from bot.base.errors import UserError
from classifier.traces.screenshots import Piece, text_of

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
# A 6K display has 20 million.
MOST_PIXELS = 25_000_000
# Lines are found in a copy of at most this size, and then read at full size.
PIXELS_SEARCHED = 1_200_000
# In widths of a line's height. An error is at the end of what a program printed, so the lowest lines are kept.
MOST_TEXT = 4000
FLATTEST_PIECE = 200
# In widths of a character
SPACE_GAP = 1.5


def text_in(content: bytes) -> tuple[str, list[tuple[str, int]]]:
    image = _opened(content)
    return text_of(_pieces_in(image), image.width)


def _pieces_in(image: Image.Image) -> list[Piece]:
    engine = _engine()
    scale = min(1, (PIXELS_SEARCHED / (image.width * image.height)) ** 0.5)
    searched = image.resize((max(32, round(image.width * scale)), max(32, round(image.height * scale))))
    found = engine(searched, use_det=True, use_cls=False, use_rec=False).boxes
    corners = np.reshape([] if found is None else found, (-1, 4, 2)) * np.divide(image.size, searched.size)
    boxes = np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1).round().astype(int).tolist()
    pieces, room = [], float(MOST_TEXT)
    for left, top, right, bottom in sorted(_joined(boxes), key=lambda box: -box[3]):
        flatness = (right - left) / max(bottom - top, 1)
        if flatness > FLATTEST_PIECE or (room := room - max(flatness, 7)) < 0:
            continue
        # The box may cut the first or the last character.
        left, right = max(0, left - (bottom - top) // 4), min(image.width, right + (bottom - top) // 4)
        crop = np.asarray(image.crop((left, top, right, bottom)))
        recognised = engine.recognize_txt([crop[:, :, ::-1]])
        if recognised.txts[0].strip():
            start, end = _ink(crop, recognised.txts[0])
            characters, confidences = zip(*_spaced(recognised.txts[0], recognised.word_results[0]), strict=True)
            pieces.append(Piece(left + start, top, left + end, bottom, "".join(characters), confidences))
    return pieces


def _opened(content: bytes) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise UserError(f"it has more than {MOST_PIXELS:,} pixels, which is the limit")
        ImageOps.exif_transpose(image, in_place=True)
        if not image.has_transparency_data:
            return image.convert("RGB")
        # Both dark and light text shows on grey.
        return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA")).convert("RGB")
    except (OSError, ValueError, SyntaxError):
        raise UserError("it is a damaged image") from None


def _joined(boxes: list[list[int]]) -> list[list[int]]:
    """Boxes that nearly touch on a line are read as one, or a character between them would be read twice."""
    joined: list[list[int]] = []
    for left, top, right, bottom in sorted(boxes):
        height = bottom - top
        near = (it for it in joined if left - it[2] < height and abs(it[1] + it[3] - top - bottom) < 0.6 * height)
        if box := next(near, None):
            box[1:] = min(box[1], top), max(box[2], right), max(box[3], bottom)
        else:
            joined.append([left, top, right, bottom])
    return joined


def _spaced(text: str, details: Any) -> Iterator[tuple[str, float]]:
    """Each character with its confidence. The recogniser often drops the space after a mark, but leaves its gap."""
    gaps = np.diff([column for word in details.word_cols for column in word], prepend=0)
    wide, before, gap_before = SPACE_GAP * gaps.sum() / len(text), "", iter(gaps)
    for character, confidence in zip(text, details.confs, strict=True):
        if not character.isspace() and next(gap_before) >= wide and before in tuple(":,;])'") and text.isascii():
            yield " ", 1
        yield (before := character), confidence


def _ink(crop: NDArray[np.uint8], text: str) -> tuple[int, int]:
    """Where the text starts and ends in its box. The top and the bottom may hold parts of other lines."""
    rim = len(crop) // 5
    middle = crop[rim : len(crop) - (rim if text == text.strip("_") else 0)].astype(np.int16)
    contrast = np.abs(middle - np.median(middle, axis=(0, 1))).max(axis=(0, 2))
    inked = np.flatnonzero(contrast >= contrast.max() / 3)
    return int(inked[0]), int(inked[-1]) + 1


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    sizes = {"Global.use_preprocess_img": False, "Det.limit_type": "max", "Det.limit_side_len": 4000}
    return RapidOCR(params={"Global.log_level": "critical", "Global.return_word_box": True} | threads | sizes)
