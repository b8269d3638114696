"""Text as vectors, by a small model that runs on this machine. Needs the `semantic` extra."""

import functools
import hashlib
import os
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from knowledge_graph.core.errors import UserError

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
STORED_AS = np.dtype("<f2")

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 256


class Model:
    """A sentence encoder whose vector is the mean of its tokens'. `key` names its exact files."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        data = weights.read_bytes()
        self.key = hashlib.sha256(data + tokenizer.read_bytes()).hexdigest()[:16]
        splitter = Tokenizer.from_file(str(tokenizer))
        splitter.padding, splitter.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = splitter.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # It shares the machine with the user's builds, and short texts gain little from more.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> bytes:
        """One text at a time: in a batch, a quantized model's result depends on the others."""
        found = self._tokenizer.encode(text[: _MAX_TOKENS * 10].encode("utf-8", "replace").decode())
        known = {
            "input_ids": found.ids,
            "attention_mask": found.attention_mask,
            "token_type_ids": found.type_ids,
        }
        inputs = {name: np.array([known[name]], np.int64) for name in self._inputs}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / (np.linalg.norm(mean) or 1)).astype(STORED_AS).tobytes())


@functools.cache
def load(folder: str = "") -> Model:
    """The model in `folder`, or else the default one, downloaded once. Raises UserError."""
    weights, tokenizer = _in_folder(folder) if folder else _from_hub()
    try:
        model = Model(weights, tokenizer)
        model.embed("Does it run?")
    except Exception as error:  # Both libraries raise plain Exceptions for a damaged file.
        raise UserError(f"the model at {weights} cannot be used ({_reason(error)})") from error
    return model


def _in_folder(folder: str) -> tuple[Path, Path]:
    root = Path(os.path.expanduser(folder))
    weights = next((root / name for name in _WEIGHTS if (root / name).is_file()), None)
    # A relative folder would be looked for in whichever repository was just cloned.
    if not (root.is_absolute() and weights and (root / _TOKENIZER).is_file()):
        raise UserError(
            f"semantic_model ({folder}) is not the full path of a folder "
            f"with {_TOKENIZER} and model.onnx"
        )
    return weights, root / _TOKENIZER


def _from_hub() -> tuple[Path, Path]:
    import huggingface_hub as hub

    def fetched(name: str) -> Path:
        cached = hub.try_to_load_from_cache(HUB_MODEL, name)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hub.hf_hub_download(HUB_MODEL, name, token=False))

    try:
        return fetched(_WEIGHTS[0]), fetched(_TOKENIZER)
    except Exception as error:  # Its errors are those of whichever HTTP client it uses.
        raise UserError(
            f"{HUB_MODEL} could not be downloaded ({_reason(error)}); "
            "set semantic_model to a folder that holds a copy"
        ) from error


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:120] or type(error).__name__
