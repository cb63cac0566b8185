"""Real third-party applications on loopback, for the demo, the tests and the benchmarks.

Each is installed into its own virtual environment on first use, and starts with fresh data.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qagpt" / "applications"
USER = "admin"
PASSWORD = "sample-Pass-123"
START_TIMEOUT_S = 180
SAMPLE_USERS = (
    "from django.contrib.auth.models import Group, User;"
    f"User.objects.create_superuser({USER!r}, 'admin@example.test', {PASSWORD!r});"
    "User.objects.create_user('alice'); Group.objects.get_or_create(name='Editors')"
)
# By default SQLite refuses one of two saves that overlap. Django 5.1 and later can make it wait.
WAIT_FOR_LOCKS = """
import django
if django.VERSION >= (5, 1):
    DATABASES["default"]["OPTIONS"] = {"transaction_mode": "IMMEDIATE"}
"""
# Either application takes a third of a second to check a password, and the tests sign in very often.
CHEAP_DJANGO_HASHES = """
from django.contrib.auth.hashers import PBKDF2PasswordHasher
PBKDF2PasswordHasher.iterations = 1
"""
KINTO_WITH_CHEAP_HASHES = """
import bcrypt, functools, kinto.__main__
bcrypt.gensalt = functools.partial(bcrypt.gensalt, 4)
kinto.__main__.main()
"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def environment(name: str, *requirements: str) -> Path:
    """The Python of a cached virtual environment that holds the requirements."""
    python = CACHE / name / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def install(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        _run(python, "-m", "pip", "install", "--quiet", *requirements)

    _cached(name, install)
    return python


@contextmanager
def kinto(cheap_hashes: bool = False) -> Iterator[str]:
    """A JSON storage API under /v1, with no accounts at first."""
    python = environment("kinto", "kinto==26.5.*")
    command = python.with_name("kinto")

    def configure(folder: Path) -> None:
        backends = ["--backend", "memory", "--cache-backend", "memory"]
        _run(command, "init", "--ini", "kinto.ini", *backends, "--host", "127.0.0.1", cwd=folder)

    port = free_port()
    seed = _cached("kinto-seed", configure)
    start = [python, "-c", KINTO_WITH_CHEAP_HASHES] if cheap_hashes else [command]
    with serve([*start, "start", "--ini", "kinto.ini", "--port", str(port)], port, seed) as url:
        yield url


@contextmanager
def httpbin() -> Iterator[str]:
    """HTTP echoes, and a form at /forms/post."""
    python = environment("httpbin", "httpbin==0.10.*", "flasgger")
    port = free_port()
    arguments = ["-m", "flask", "--app", "httpbin:app", "run", "-h", "127.0.0.1", "-p", str(port)]
    with serve([python, *arguments], port) as url:
        yield url


@contextmanager
def django(version: str = "5.2", cheap_hashes: bool = False) -> Iterator[str]:
    """Django's admin at /admin/."""
    python = environment(f"django-{version}", f"django=={version}.*")

    def create(folder: Path) -> None:
        _run(python, "-m", "django", "startproject", "sample", ".", cwd=folder)
        with (folder / "sample/settings.py").open("a", encoding="utf-8") as settings:
            settings.write(WAIT_FOR_LOCKS + CHEAP_DJANGO_HASHES * cheap_hashes)
        _migrate(python, folder)

    seed = _cached(f"django-{version}-{'cheap-' * cheap_hashes}seed", create)
    with _serve_django(python, seed) as url:
        yield url


@contextmanager
def wagtail(version: str = "7.0") -> Iterator[str]:
    """Wagtail's admin at /admin/."""
    python = environment(f"wagtail-{version}", f"wagtail=={version}.*", "setuptools<80")

    def create(folder: Path) -> None:
        _run(python.with_name("wagtail"), "start", "sample", ".", cwd=folder)
        with (folder / "sample/settings/base.py").open("a", encoding="utf-8") as settings:
            settings.write("\nWAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n")
        _migrate(python, folder)

    with _serve_django(python, _cached(f"wagtail-{version}-seed", create)) as url:
        yield url


def itsdangerous(version: str = "2.2.0") -> tuple[Path, Path]:
    """A library's source with its own tests, and a Python that can run them."""
    python = environment("itsdangerous", "pytest", "freezegun")

    def unpack(folder: Path) -> None:
        source = ["--no-binary", "itsdangerous", f"itsdangerous=={version}"]
        _run(python, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder, *source)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder)

    return _cached(f"itsdangerous-{version}-source", unpack) / f"itsdangerous-{version}", python


def _migrate(python: Path, folder: Path) -> None:
    _run(python, "manage.py", "migrate", "-v0", cwd=folder)
    _run(python, "manage.py", "shell", "-c", SAMPLE_USERS, cwd=folder)


@contextmanager
def _serve_django(python: Path, seed: Path) -> Iterator[str]:
    port = free_port()
    with serve([python, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"], port, seed) as url:
        yield url


@contextmanager
def serve(
    command: list[str | Path], port: int, seed: Path | None = None, variables: dict[str, str] | None = None
) -> Iterator[str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if seed:
            shutil.copytree(seed, folder, dirs_exist_ok=True)
        log = Path(folder) / "server.log"
        with log.open("wb") as output:
            server = subprocess.Popen(
                command, cwd=folder, env=os.environ | (variables or {}), stdout=output, stderr=output
            )
        try:
            _wait_for(port, server, log)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


def _wait_for(port: int, server: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The application did not start:\n{log.read_text(errors='replace')}")


def _cached(name: str, build: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not (folder / ".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / ".ready").touch()
    return folder


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)
