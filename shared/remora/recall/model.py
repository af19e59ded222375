"""Where the embedding model's files are, and fetching them. Nothing else opens a network connection."""

import importlib.util
import sys
from pathlib import Path

from remora.config.recall import EmbeddingSettings
from remora.errors import RemoraError

FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def identity(settings: EmbeddingSettings) -> str | None:
    """Vectors can be compared only if they were made under the same identity."""
    return None if settings.provider == "off" else f"{settings.provider}:{settings.model}"


def folder(settings: EmbeddingSettings) -> Path:
    """Models belong to the installation, so all homes share them."""
    if settings.model.startswith(("/", "~")):
        return Path(settings.model).expanduser()
    models = Path(sys.prefix, "models")
    if not models.is_dir():
        import platformdirs

        models = platformdirs.user_cache_path("remora") / "models"
    return models / settings.model.replace("/", "--")


def missing(settings: EmbeddingSettings) -> str | None:
    """Why there is no search by meaning, with the fix; None if all is in place."""
    if settings.provider == "off":
        return "embedding.provider is off"
    if not all(importlib.util.find_spec(name) for name in ("onnxruntime", "tokenizers")):
        return "onnxruntime is not installed; run install.sh with a Python that it has a wheel for"
    if not all((folder(settings) / name).is_file() for name in FILES):
        return f"the model is not in {folder(settings)}; run `remora model download`"
    return None


def download(settings: EmbeddingSettings) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(settings.model, name, local_dir=folder(settings))
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise RemoraError(f"{settings.model} could not be downloaded: {cause}") from None
    return folder(settings)
