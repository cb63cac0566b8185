"""The four stacks of one environment."""

from pathlib import Path

from aws_cdk import Annotations, App, Tags, Validations
from cdk_nag import AwsSolutionsChecks

from qagpt_stacks.api import ApiStack
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.deployment import Deployment
from qagpt_stacks.monitoring.stack import MonitoringStack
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


def check_with_nag(app: App) -> None:
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
