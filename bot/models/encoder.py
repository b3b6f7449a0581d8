"""Loads the sentence-embedding model. It runs on ONNX Runtime, with no PyTorch."""

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.config import RepoConfig

log = logging.getLogger(__name__)

DEFAULT_MODEL, DEFAULT_REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER_FILE = "tokenizer.json"
# Where exporters put the network, the quickest first.
NETWORK_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_TOKENS = 96
SECONDS_BETWEEN_TRIES = 3600
HOW_TO_SUPPLY = (
    f"Copy {TOKENIZER_FILE} and {NETWORK_FILES[0]} of {DEFAULT_MODEL} into a folder, and set DEJABUG_SEMANTIC_MODEL to "
    "that folder. DEJABUG_SEMANTIC_MODEL=off does without."
)


@dataclass(frozen=True)
class OnnxEncoder:
    name: str
    tokenizer: Any
    network: Any
    threads: int = 1

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One text at a time, since on a CPU the padding of a batch costs more than the batch saves."""
        with ThreadPoolExecutor(self.threads) as pool:
            return np.array(list((pool.map if len(texts) > 1 else map)(self._encode_once, texts)), np.float32)

    @cached_property
    def _encode_once(self) -> Any:
        """A new issue is embedded to be answered, and then again to be indexed."""
        return lru_cache(maxsize=8)(self._encode)

    def _encode(self, text: str) -> NDArray[np.float16]:
        tokens = self.tokenizer.encode(text.encode(errors="replace").decode())
        offered = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {wanted.name: np.array([offered[wanted.name]], np.int64) for wanted in self.network.get_inputs()}
        mean = np.atleast_2d(self.network.run(None, inputs)[0][0]).mean(axis=0)
        # At the precision at which it is stored, so that it gives the same answers after a restart.
        return np.asarray(mean / np.linalg.norm(mean), np.float16)


def model_name(config: RepoConfig) -> str | None:
    """A folder or a name on Hugging Face, or None where embeddings are switched off."""
    name = config.semantic_model or os.environ.get("DEJABUG_SEMANTIC_MODEL") or DEFAULT_MODEL
    return None if name.lower() == "off" else name


def encoder_for(config: RepoConfig, threads: int = 1) -> OnnxEncoder | None:
    """None where embeddings are off, or the model cannot be had. The bot then goes by TF-IDF alone."""
    encoder = _load(model_name(config))
    return (
        None if not isinstance(encoder, OnnxEncoder) else encoder if threads == 1 else replace(encoder, threads=threads)
    )


def why_unavailable(config: RepoConfig) -> str | None:
    trouble = _load(model_name(config))
    return f"{trouble} {HOW_TO_SUPPLY}" if isinstance(trouble, str) else None


_loaded: dict[str, OnnxEncoder] = {}


def _load(name: str | None) -> OnnxEncoder | str | None:
    return name and (_loaded.get(name) or _try_to_load(name, int(time.monotonic() // SECONDS_BETWEEN_TRIES)))


@lru_cache(maxsize=8)
def _try_to_load(name: str, _hour: int) -> OnnxEncoder | str:
    # These are slow to import, and most commands need none.
    import onnxruntime
    import tokenizers

    try:
        folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else _download(name)
        network_file = next((folder / file for file in NETWORK_FILES if (folder / file).is_file()), None)
        if network_file is None or not (folder / TOKENIZER_FILE).is_file():
            raise FileNotFoundError(f"it must hold {TOKENIZER_FILE} and one of {', '.join(NETWORK_FILES)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER_FILE)
        network = onnxruntime.InferenceSession(str(network_file), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # All three libraries raise plain exceptions.
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        trouble = f"The embedding model {name} could not be loaded ({cause})."
        log.warning("%s Matching goes by words alone. %s", trouble, HOW_TO_SUPPLY)
        return trouble
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
    _loaded[name] = OnnxEncoder(name, tokenizer.compile(), network)
    return _loaded[name]


def _download(name: str) -> Path:
    """What was fetched before is used without asking the network."""
    import huggingface_hub as hub

    if name.startswith(("/", ".", "~")):
        raise FileNotFoundError("there is no such folder")
    revision, networks = (DEFAULT_REVISION, NETWORK_FILES[:1]) if name == DEFAULT_MODEL else (None, NETWORK_FILES)
    fetch = partial(hub.hf_hub_download, name, revision=revision)
    if not any(isinstance(hub.try_to_load_from_cache(name, it, revision=revision), str) for it in networks):
        # This asks once. Where the hub is blocked, a download would keep trying for minutes.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, TOKENIZER_FILE, revision=revision))
        fetch(TOKENIZER_FILE)
        for file in networks:
            with suppress(hub.errors.RemoteEntryNotFoundError):
                fetch(file)
                break
    return Path(fetch(TOKENIZER_FILE, local_files_only=True)).parent
