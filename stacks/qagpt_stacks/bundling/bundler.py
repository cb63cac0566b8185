"""Builds what Lambda is given. Libraries are kept under build/, and our own code is packed at each synth."""

import shutil
import subprocess
from functools import cached_property
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from uv import find_uv_bin

from qagpt.errors import InputError, QaGptError
from qagpt_stacks.bundling.archives import add_to_zip, compile_layer, interpreter_for, names_in, names_in_zip
from qagpt_stacks.bundling.libraries import BROWSER_IMAGE, CORE, LAYERS, UNUSED

PROCESSORS = {"x86_64": "x86_64", "arm64": "aarch64"}


class Bundler:
    def __init__(self, project: Path, python: str, architecture: str) -> None:
        self.python, self.compiler = python, interpreter_for(python)
        # Python 3.11 runs on Amazon Linux 2, and later versions on Amazon Linux 2023.
        self._platform = f"{PROCESSORS[architecture]}-manylinux_2_{17 if python == '3.11' else 34}"
        self._constraints, self._cache = project / "constraints.txt", project / "build" / "layers"
        if not self._constraints.is_file():
            raise InputError("constraints.txt is not here.", "Run cdk in QA-GPT's folder.", file=str(project))
        self._cache.mkdir(parents=True, exist_ok=True)
        self._temporary = TemporaryDirectory(prefix="qagpt-bundles-")
        self._scratch = Path(self._temporary.name)

    @cached_property
    def handlers(self) -> Path:
        folder, archive = self._scratch / "handlers", self._scratch / "handlers.zip"
        _copy_package("qagpt_lambdas", folder)
        add_to_zip(archive, folder, names_in(folder))
        return archive

    def layer(self, name: str) -> Path:
        return self._core if name == CORE else self._libraries(name)

    def image_context(self) -> Path:
        folder = self._scratch / "image"
        for package in ("qagpt", "qagpt_lambdas"):
            _copy_package(package, folder / "code")
        shutil.copyfile(Path(__file__).with_name("Dockerfile"), folder / "Dockerfile")
        shutil.copyfile(self._constraints, folder / "constraints.txt")
        (folder / "requirements.txt").write_bytes("\n".join(BROWSER_IMAGE).encode())
        return folder

    def _install(self, libraries: list[str], folder: Path) -> None:
        """Lambda's wheels, whatever this machine is."""
        command = [
            *(find_uv_bin(), "pip", "install", "--quiet", "--link-mode=copy", "--only-binary=:all:"),
            *(f"--python-version={self.python}", f"--python-platform={self._platform}"),
            *(f"--target={folder}", f"--constraints={self._constraints.name}", *libraries),
        ]
        done = subprocess.run(
            command, cwd=self._constraints.parent, capture_output=True, encoding="utf-8", check=False
        )
        if done.returncode:
            raise QaGptError(f"{', '.join(libraries)} could not be installed for Lambda:\n{done.stderr}")

    @cached_property
    def _core(self) -> Path:
        folder, archive = self._scratch / CORE, self._scratch / "core.zip"
        _copy_package("qagpt", folder / "python")
        shutil.copyfile(self._libraries(CORE), archive)
        add_to_zip(archive, folder, self._compiled(folder))
        return archive

    def _libraries(self, name: str) -> Path:
        recipe = (
            LAYERS[name],
            LAYERS[CORE],
            UNUSED,
            self.python,
            self._platform,
            bool(self.compiler),
        )
        digest = sha256(repr(recipe).encode() + self._constraints.read_bytes()).hexdigest()
        archive = self._cache / f"{name}-{digest[:16]}.zip"
        if not archive.exists():
            in_core = set() if name == CORE else names_in_zip(self._libraries(CORE))
            with TemporaryDirectory(dir=self._cache) as temporary:
                folder, partial = Path(temporary, "layer"), Path(temporary, "layer.zip")
                self._install(LAYERS[name], folder / "python")
                add_to_zip(partial, folder, filter(_is_wanted, self._compiled(folder) - in_core))
                partial.replace(archive)
        return archive

    def _compiled(self, folder: Path) -> set[str]:
        if self.compiler:
            compile_layer(folder, self.compiler)
        return names_in(folder)


def _copy_package(name: str, folder: Path) -> None:
    shutil.copytree(str(files(name)), folder / name, ignore=shutil.ignore_patterns("__pycache__"))


def _is_wanted(name: str) -> bool:
    """Launcher scripts name this machine's Python, and RECORD files hold their hashes."""
    path = name.removeprefix("python/")
    is_launcher = path.startswith("bin/") and path != "bin/ruff"
    return not (is_launcher or path.endswith(".dist-info/RECORD") or path.startswith(UNUSED))
