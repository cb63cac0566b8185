"""The app that cdk.json names: the four stacks of one environment."""

import sys
from pathlib import Path

from aws_cdk import Annotations, App, Tags

from qagpt.errors import QaGptError
from qagpt_stacks.api import ApiStack
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.deployment import Deployment, read_deployment
from qagpt_stacks.monitoring import MonitoringStack
from qagpt_stacks.nag import check_with_nag
from qagpt_stacks.pipeline import PipelineStack
from qagpt_stacks.storage import StorageStack


def add_stacks(app: App, deployment: Deployment, project: Path) -> None:
    """`project` is the folder of cdk.json and constraints.txt."""
    bundler = Bundler(project, deployment.python, deployment.architecture)
    storage = StorageStack(app, deployment)
    pipeline = PipelineStack(app, deployment, bundler)
    if not bundler.compiler:
        Annotations.of(pipeline).add_warning_v2(
            "qagpt:bytecode",
            f"Python {bundler.python} is not on this machine, so the layers carry no bytecode and cold "
            "starts take seconds longer. Install it, or set `python` in cdk.json to one that you have.",
        )
    api = ApiStack(app, deployment, bundler)
    monitoring = MonitoringStack(app, deployment)
    # Resources find each other by name, so CDK can't infer this order, and no export ever blocks an update.
    pipeline.add_stack_dependency(storage)
    api.add_stack_dependency(pipeline)
    monitoring.add_stack_dependency(api)
    for stack in (storage, pipeline, api, monitoring):
        Tags.of(stack).add("qagpt:environment", deployment.environment)


def main() -> None:
    app = App()
    try:
        add_stacks(app, read_deployment(app.node.get_all_context()), Path.cwd())
    except QaGptError as error:
        sys.exit(str(error))
    check_with_nag(app)
    app.synth()


main()
