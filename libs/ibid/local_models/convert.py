"""Downloads and converts one model: `python -m ibid.local_models.convert NAME`.

It is a process of its own because it needs about a gigabyte that a server would never give back.
It prints its progress in bytes as lines of `done total`, and any failure to standard error.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import onnx
from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils.tqdm import tqdm
from safetensors.numpy import load_file

from ibid.local_models.architectures import to_onnx
from ibid.local_models.catalogue import GRAPH, MODELS, TOKENIZER, Model

_WEIGHTS = "model.safetensors"
_CONNECT_SECONDS = 5


def install(model: Model) -> None:
    model.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model.folder}.lock"):
        if model.folder.exists():
            return
        # A download retries for half a minute. One plain request tells at once if it is hopeless.
        url = hf_hub_url(model.repository, _WEIGHTS, revision=model.revision)
        get_hf_file_metadata(url, timeout=_CONNECT_SECONDS)
        work = Path(f"{model.folder}.partial")
        shutil.rmtree(work, ignore_errors=True)
        _download(model, work / "original")
        _convert(work / "original", work / "converted")
        (work / "converted").rename(model.folder)
        shutil.rmtree(work)


def _download(model: Model, folder: Path) -> None:
    for name in ("config.json", TOKENIZER, _WEIGHTS):
        hf_hub_download(
            model.repository,
            name,
            revision=model.revision,
            local_dir=folder,
            tqdm_class=_PrintedProgress if name == _WEIGHTS else None,
        )


def _convert(original: Path, converted: Path) -> None:
    converted.mkdir()
    config = json.loads((original / "config.json").read_bytes())
    graph = to_onnx(config, load_file(original / _WEIGHTS))
    # Weights in a file of their own are mapped into memory, so unused words cost nothing.
    onnx.save(graph, converted / GRAPH, save_as_external_data=True, location="weights.bin")
    shutil.copy(original / TOKENIZER, converted)


class _PrintedProgress(tqdm):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

    def update(self, n: float | None = 1) -> None:
        self.n += n
        print(int(self.n), int(self.total or 0), flush=True)


if __name__ == "__main__":
    try:
        install(MODELS[sys.argv[1]])
    except Exception as error:
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))
