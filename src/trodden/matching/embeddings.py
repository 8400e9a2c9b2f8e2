"""Texts as vectors, by a small local model. It is an extra: the matcher does without it."""

import logging
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trodden.core.errors import UsageError

Vector = NDArray[np.float32]

MOST_TOKENS = 256
_FILES = ("tokenizer.json", "onnx/model.onnx")


class Embedder:
    """`name` is a folder, or a repository of the Hugging Face hub, with tokenizer.json and onnx/model.onnx."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer
        except ImportError as error:
            raise UsageError("Embeddings need an extra. Install it with: pip install 'trodden[embeddings]'") from error
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a request is too short to share out
        try:
            local = Path(name).is_absolute()
            words, weights = (str(Path(name, file)) if local else hf_hub_download(name, file) for file in _FILES)
            self._tokenizer = Tokenizer.from_file(words).compile()
            self._session = onnxruntime.InferenceSession(weights, options)
        except Exception as error:  # each of the three libraries has errors of its own
            raise UsageError(
                f'The embedding model "{name}" could not be loaded: {str(error).partition(chr(10))[0]} '
                f"Set matching.embeddings to a folder or a hub's repository that has {' and '.join(_FILES)}."
            ) from error
        self.vector = lru_cache(maxsize=32768)(self._vector)

    def _vector(self, text: str) -> Vector:
        """Of length 1. Texts go one at a time, as padding in a batch changes the last digits."""
        ids = np.array([[token for token in self._tokenizer.encode(text).ids if token][:MOST_TOKENS]])  # 0 is padding
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        taken = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        mean: Vector = self._session.run(None, taken)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


@cache
def load(name: str) -> Embedder:
    return Embedder(name)


@cache
def available(name: str) -> Embedder | None:
    """A memory that was tested with embeddings still serves where they cannot be had, and says so once."""
    try:
        return load(name) if name else None
    except UsageError as error:
        logging.getLogger("trodden").warning("Requests are matched without embeddings. %s", error)
        return None
