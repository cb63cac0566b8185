"""Tells pytest when its run is cancelled. The runner can't read the table, so it looks for one object."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from threading import Event, Thread
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.request import urlopen

from qagpt.runtime.messages import ANSWERS_FILE, CANCELLED, GO_ON, QUESTIONS_FILE

PAUSE_S = 0.005
TIMEOUT_S = 2
# A runner with no route to the bucket must not wait before every test.
MOST_FAILURES = 3


class JobCancelledError(Exception):
    """Nobody will read this job's result."""


class Cancellation:
    def __init__(self, url: str) -> None:
        self._url = url
        self._failures = 0
        self._is_cancelled = False

    @contextmanager
    def answering(self, folder: Path) -> Iterator[None]:
        """For the life of one pytest process, which waits for an answer before each test."""
        if not self._url:
            yield
            return
        ended = Event()
        with (
            (folder / QUESTIONS_FILE).open("w+b", buffering=0) as questions,
            (folder / ANSWERS_FILE).open("wb", buffering=0) as answers,
        ):
            thread = Thread(target=self._answer, args=(questions, answers, ended))
            thread.start()
            try:
                yield
            finally:
                ended.set()
                thread.join()
        if self._is_cancelled:
            raise JobCancelledError

    def _answer(self, questions: BinaryIO, answers: BinaryIO, ended: Event) -> None:
        while not ended.wait(PAUSE_S):
            if questions.read(1):
                self._is_cancelled = self._is_cancelled or self._is_marked()
                answers.write(CANCELLED if self._is_cancelled else GO_ON)

    def _is_marked(self) -> bool:
        if self._failures >= MOST_FAILURES:
            return False
        try:
            urlopen(self._url, timeout=TIMEOUT_S).close()
        except HTTPError:
            self._failures = 0
            return False
        except (OSError, HTTPException):
            self._failures += 1
            return False
        return True
