"""The function that runs tests. They can use whatever its role can, so it can only write its own log."""

from collections.abc import Iterator
from typing import Any

from aws_cdk import Duration, Size
from aws_cdk import aws_ecr_assets as ecr_assets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_

from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.functions import ARCHITECTURES, Functions
from qagpt_stacks.roles import Grant, function_role, logging_to
from qagpt_stacks.stack import QaGptStack

# Longer than a job's own limit, and shorter than the wait of the function that calls it.
TIMEOUT_S = 860
# More than a job's own limit, and the most that a new account may ask for.
MEMORY_MB = 3008
DISK_MB = 2048
PLATFORMS = {"x86_64": ecr_assets.Platform.LINUX_AMD64, "arm64": ecr_assets.Platform.LINUX_ARM64}
NETWORK_ACTIONS = [
    "AssignPrivateIpAddresses",
    "CreateNetworkInterface",
    "DeleteNetworkInterface",
    "DescribeNetworkInterfaces",
    "DescribeSubnets",
    "UnassignPrivateIpAddresses",
]


def add_runner(stack: QaGptStack, functions: Functions, bundler: Bundler) -> None:
    deployment = stack.deployment
    options: dict[str, Any] = {
        "role": function_role(stack, "runner", _grants(stack)),
        "timeout": Duration.seconds(TIMEOUT_S),
        "memory_size": MEMORY_MB,
        "ephemeral_storage_size": Size.mebibytes(DISK_MB),
        "log_group": stack.add_log_group("runner"),
    }
    if deployment.browser_runner:
        runner = _with_browser(stack, bundler, options)
    else:
        # Lambda sets no HOME, and its user may have none.
        runner = functions.zipped("runner", ["tests"], environment={"HOME": "/tmp"}, **options)
    if deployment.runner_subnets:
        # CDK's own option wants the whole VPC, which it would have to look up with credentials.
        resource = runner.node.default_child
        assert isinstance(resource, lambda_.CfnFunction)
        resource.vpc_config = lambda_.CfnFunction.VpcConfigProperty(
            subnet_ids=deployment.runner_subnets, security_group_ids=deployment.runner_security_groups
        )


def _with_browser(stack: QaGptStack, bundler: Bundler, options: dict[str, Any]) -> lambda_.Function:
    deployment = stack.deployment
    image = lambda_.DockerImageCode.from_image_asset(
        str(bundler.image_context()),
        build_args={"PYTHON": deployment.python},
        platform=PLATFORMS[deployment.architecture],
    )
    return lambda_.DockerImageFunction(
        stack,
        "browser-runner",
        function_name=stack.names.runner(has_browser=True),
        code=image,
        architecture=ARCHITECTURES[deployment.architecture],
        **options,
    )


def _grants(stack: QaGptStack) -> Iterator[Grant]:
    yield logging_to(stack.names, "runner")
    if stack.deployment.runner_subnets:
        reason = "Lambda requires these on every resource to join a VPC. The function's code is denied them."
        yield Grant("ec2", NETWORK_ACTIONS, ["*"], why_wildcard=reason)
        # Only calls from inside a function carry this key. Lambda's own calls don't.
        from_the_code = {"Null": {"lambda:SourceFunctionArn": "false"}}
        yield Grant("ec2", NETWORK_ACTIONS, ["*"], from_the_code, effect=iam.Effect.DENY)
