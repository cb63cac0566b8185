"""Lambda functions from the zipped handlers and layers."""

import json
from collections.abc import Iterable
from typing import Any

from aws_cdk import Duration
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs

from qagpt.state import DAY_S
from qagpt_lambdas.catalogue import MODULES
from qagpt_stacks.bedrock import bedrock_grants, embedding_grants
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.bundling.libraries import CORE
from qagpt_stacks.nag import acknowledge
from qagpt_stacks.names import arn
from qagpt_stacks.needs import Needs
from qagpt_stacks.roles import Grant, function_role, grants_for, secrets_of
from qagpt_stacks.stack import QaGptStack

MEMORY_MB = 1024
ARCHITECTURES = {"x86_64": lambda_.Architecture.X86_64, "arm64": lambda_.Architecture.ARM_64}


class Functions:
    """Adds functions to one stack. Each stack has its own layers, since an exported one can't be replaced."""

    def __init__(self, stack: QaGptStack, bundler: Bundler) -> None:
        self._stack, self._bundler, self._deployment = stack, bundler, stack.deployment
        self._runtime = lambda_.Runtime(f"python{bundler.python}", lambda_.RuntimeFamily.PYTHON)
        self._code = lambda_.Code.from_asset(str(bundler.handlers))
        self._layers: dict[str, lambda_.LayerVersion] = {}

    def add(
        self, name: str, needs: Needs, log_group: logs.ILogGroup, grants: Iterable[Grant], *, traced: bool
    ) -> lambda_.Function:
        """A function that works with QA-GPT's data, and is allowed what it needs and these further grants."""
        deployment, layers = self._deployment, list(needs.layers)
        grants = [*grants_for(needs, deployment), *grants]
        if needs.calls_model and deployment.llm_provider != "rules":
            layers.append(deployment.llm_provider)
        if needs.calls_model and deployment.llm_provider == "bedrock":
            grants += bedrock_grants(deployment, self._stack.known_region)
            grants += embedding_grants(deployment) if needs.embeds else []
        return self.zipped(
            name,
            layers,
            role=function_role(self._stack, name, grants),
            environment=deployment.variables | self._wiring(needs),
            timeout=Duration.seconds(needs.timeout_s),
            memory_size=MEMORY_MB,
            log_group=log_group,
            tracing=lambda_.Tracing.ACTIVE if traced else lambda_.Tracing.DISABLED,
        )

    def zipped(self, name: str, layers: list[str], **options: Any) -> lambda_.Function:
        function = lambda_.Function(
            self._stack,
            name,
            function_name=self._stack.names.function(name),
            runtime=self._runtime,
            architecture=ARCHITECTURES[self._deployment.architecture],
            code=self._code,
            handler=f"{MODULES[name]}.handler",
            layers=[self._layer(layer) for layer in [CORE, *layers]],
            **options,
        )
        acknowledge(
            function, "L1", "The `python` setting chooses the runtime, which pushed source must match."
        )
        return function

    def _layer(self, name: str) -> lambda_.LayerVersion:
        if name not in self._layers:
            self._layers[name] = lambda_.LayerVersion(
                self._stack,
                f"{name}-layer",
                layer_version_name=f"{self._stack.stack_name}-{name}",
                code=lambda_.Code.from_asset(str(self._bundler.layer(name))),
                compatible_runtimes=[self._runtime],
            )
        return self._layers[name]

    def _wiring(self, needs: Needs) -> dict[str, str]:
        """The fields of qagpt.wiring.Wiring."""
        deployment, names = self._deployment, self._stack.names
        return {
            "QAGPT_ENVIRONMENT": deployment.environment,
            "QAGPT_TABLE": names.prefix,
            "QAGPT_BUCKET": names.bucket,
            "QAGPT_TOPIC_ARN": arn("sns", names.review_topic),
            "QAGPT_MACHINE_ARN": names.machine_arn,
            "QAGPT_RUNNER_FUNCTION": names.runner(deployment.browser_runner),
            "QAGPT_RUNNER_HAS_BROWSER": str(deployment.browser_runner),
            "QAGPT_DELIVER_FUNCTION": names.function("deliver"),
            "QAGPT_PUBLIC_URL_PARAMETER": names.url_parameter,
            "QAGPT_SECRETS": json.dumps([names.secret(name) for name in secrets_of(needs, deployment)]),
            "QAGPT_GATE_REMIND_AFTER_S": str(deployment.remind_after_days * DAY_S),
            "QAGPT_GATE_EXPIRE_AFTER_S": str(deployment.expire_after_days * DAY_S),
        }
