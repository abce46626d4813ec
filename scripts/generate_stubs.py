"""Compile protos/ into the `ibid.v1` package."""

import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def generate() -> None:
    protos = sorted(path.relative_to(ROOT) for path in ROOT.glob("protos/ibid/v1/*.proto"))
    outputs = [f"--{kind}_out=libs" for kind in ("python", "grpc_python")]
    outputs += [f"--{kind}_out=quiet:libs" for kind in ("mypy", "mypy_grpc")]
    # Generated code drops the comments, which the OpenAPI description is made from.
    described = ["--descriptor_set_out=libs/ibid/v1/described.binpb", "--include_source_info"]
    package = ROOT / "libs/ibid/v1"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").touch()
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", *_typing_plugins()]
    subprocess.run([*protoc, *outputs, *described, *protos], cwd=ROOT, check=True)


def _typing_plugins() -> list[str]:
    """mypy-protobuf's two programs, which need not be on the path."""
    files = distribution("mypy-protobuf").files or []
    programs = [file for file in files if file.name.startswith("protoc-gen-")]
    return [f"--plugin={file.stem}={Path(file.locate()).resolve()}" for file in programs]


if __name__ == "__main__":
    generate()
