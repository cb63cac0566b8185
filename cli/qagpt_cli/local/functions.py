"""Lambda, in process: the real handlers, called as the service would call them."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from threading import Event, Semaphore
from typing import Any, Protocol

from werkzeug.wrappers import Response

from qagpt_lambdas.catalogue import MODULES

Handler = Callable[[Any, object], Any]

# How long a call waits for its turn before it is throttled. The runner's caller has this much time to spare.
TURN_WAIT_S = 60


class Watcher(Protocol):
    def invoked(self, name: str, event: dict[str, Any]) -> None: ...

    def changed_hands(self) -> None: ...


class Functions:
    def __init__(self, secret: str) -> None:
        # moto's engine has fixed credentials, so it is the names that can't be guessed.
        self._names = {f"qagpt-{name}-{secret}": name for name in MODULES}
        self._secret = secret
        # Nothing limits it here, so it is what an established account has.
        self.concurrency = 1000
        # Set whenever a run may have changed hands, so that a follower needn't poll often.
        self.activity = Event()
        self.on_invoke: Callable[[str, Any], None] = lambda _name, _event: None
        # By the id of the run that each follows.
        self.watchers: dict[str, Watcher] = {}
        # As Lambda's reserved concurrency: how many calls of a function may run at once.
        self.reserved: dict[str, Semaphore] = {}

    def deployed_name(self, name: str) -> str:
        return f"qagpt-{name}-{self._secret}"

    def handler(self, name: str) -> Handler:
        found: Handler = import_module(MODULES[name]).handler
        return found

    def account_settings(self) -> Response:
        return Response(json.dumps({"AccountLimit": {"UnreservedConcurrentExecutions": self.concurrency}}))

    def invoke(self, deployed_name: str, payload: bytes) -> Response:
        if deployed_name not in self._names:
            return Response("{}", 404, {"X-Amzn-ErrorType": "ResourceNotFoundException"})
        name, event = self._names[deployed_name], json.loads(payload)
        with ExitStack() as stack:
            if turns := self.reserved.get(name):
                if not turns.acquire(timeout=TURN_WAIT_S):
                    return Response("{}", 429, {"X-Amzn-ErrorType": "TooManyRequestsException"})
                stack.callback(turns.release)
            return self._call(name, event)

    def _call(self, name: str, event: dict[str, Any]) -> Response:
        self.on_invoke(name, event)
        if watcher := self._watcher_of(event):
            watcher.invoked(name, event)
        try:
            return Response(json.dumps(self.handler(name)(event, None)))
        except Exception as error:
            failure = {"errorType": type(error).__name__, "errorMessage": str(error)}
            return Response(json.dumps(failure), headers={"X-Amz-Function-Error": "Unhandled"})
        finally:
            if name in ("gate", "finish"):
                self.activity.set()
                if watcher := self._watcher_of(event):
                    watcher.changed_hands()

    def _watcher_of(self, event: dict[str, Any]) -> Watcher | None:
        return self.watchers.get(event.get("state", event).get("run_id", ""))
