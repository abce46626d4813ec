"""Build what the wheel holds and the repository does not."""

import runpy
import traceback
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GeneratedFiles(BuildHookInterface):
    def dependencies(self) -> list[str]:
        # Hatchling tells this method nothing of the kind of build, but its PEP 660 caller does.
        editable = any(frame.name.endswith("_editable") for frame in traceback.extract_stack())
        web = self._script("build_web")
        return [] if editable or web["has_usable_node"]() else [web["NODE_WHEEL"]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._script("generate_stubs")["generate"]()
        # Asking from a checkout should not wait for the web app; `make run` builds it.
        if version != "editable":
            self._script("build_web")["build"]()

    def _script(self, name: str) -> dict[str, Any]:
        return runpy.run_path(str(Path(self.root, "scripts", f"{name}.py")))
