"""The shim that runs the real state machine and handlers on moto."""

import sys
from types import ModuleType

# moto's engine imports its AWS Batch tasks, and with them all of EC2, which takes a second. We have none.
_batch = ModuleType(
    "moto.stepfunctions.parser.asl.component.state.exec.state_task.service.state_task_service_batch"
)
vars(_batch)["StateTaskServiceBatch"] = None
sys.modules.setdefault(_batch.__name__, _batch)
