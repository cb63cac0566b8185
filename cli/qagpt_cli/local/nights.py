"""EventBridge Scheduler, and the nights' state machine, for a runtime that stays up."""

import time
from contextlib import suppress
from typing import NoReturn

from qagpt_cli.local.runtime import ROLE, Runtime
from qagpt_lambdas.catalogue import definition

TICK_S = 5


def add_night_machine(runtime: Runtime) -> None:
    """A single run has no use for it, and starts sooner without."""
    machine = runtime.services.client("stepfunctions")
    with suppress(machine.exceptions.StateMachineAlreadyExists):
        machine.create_state_machine(
            name=runtime.services.wiring.night_machine_arn.rpartition(":")[2],
            definition=definition(runtime.functions.deployed_name, "night"),
            roleArn=ROLE,
        )


def keep_ticking(runtime: Runtime) -> NoReturn:
    while True:
        runtime.functions.invoke(runtime.functions.deployed_name("night"), b'{"action": "tick"}')
        time.sleep(TICK_S)
