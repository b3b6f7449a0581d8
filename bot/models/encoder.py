"""Loads the optional sentence-embedding model. It needs the `semantic` extra, and no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.base.errors import UserError
from classifier.settings import Encoder

TOKENIZER_FILE = "tokenizer.json"
# Where exporters put the network.
NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
MOST_TOKENS = 128


@dataclass(frozen=True)
class OnnxEncoder:
    name: str
    tokenizer: Any
    network: Any

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One text at a time, since on a CPU the padding of a batch costs more than the batch saves."""
        return np.array([self._encode(text) for text in texts], np.float32)

    def _encode(self, text: str) -> NDArray[np.float32]:
        tokens = self.tokenizer.encode(text.encode(errors="replace").decode())
        offered = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {wanted.name: np.array([offered[wanted.name]], np.int64) for wanted in self.network.get_inputs()}
        mean = np.atleast_2d(self.network.run(None, inputs)[0][0]).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)


def load_encoder(model: str) -> Encoder:
    """`model` is a folder, or a name on Hugging Face such as Xenova/all-MiniLM-L6-v2."""
    try:
        import onnxruntime
        import tokenizers
    except ImportError as error:
        raise _extra_missing(error) from error
    folder = Path(model) if Path(model).is_dir() else _download(model)
    network_file = next((folder / name for name in NETWORK_FILES if (folder / name).is_file()), None)
    if network_file is None or not (folder / TOKENIZER_FILE).is_file():
        raise UserError(f"The semantic model {model} must hold {TOKENIZER_FILE} and {' or '.join(NETWORK_FILES)}.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER_FILE)
        network = onnxruntime.InferenceSession(str(network_file), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Both libraries raise plain exceptions.
        raise UserError(f"The semantic model {model} cannot be read: {error}") from error
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(MOST_TOKENS)
    return OnnxEncoder(model, tokenizer.compile(), network)


def _download(name: str) -> Path:
    try:
        import huggingface_hub
    except ImportError as error:
        raise _extra_missing(error) from error
    try:
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=[TOKENIZER_FILE, *NETWORK_FILES]))
    except (OSError, ValueError) as error:
        raise UserError(
            f"The semantic model {name} is not a folder, and Hugging Face did not give it: {error}"
        ) from error


def _extra_missing(error: ImportError) -> UserError:
    return UserError(f'The semantic model needs {error.name}. In the project\'s folder, run: pip install ".[semantic]"')
