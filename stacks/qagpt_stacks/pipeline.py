"""The state machine, its functions and the reviewers' mail."""

import json

from aws_cdk import Annotations, App, Aws
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_scheduler as scheduler
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from aws_cdk import aws_stepfunctions as stepfunctions

from qagpt_lambdas.catalogue import definition_path
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.deployment import Deployment
from qagpt_stacks.functions import Functions
from qagpt_stacks.nag import acknowledge_wildcard
from qagpt_stacks.needs import NIGHT, PIPELINE
from qagpt_stacks.roles import TRACING, logging_to
from qagpt_stacks.runner import add_runner
from qagpt_stacks.stack import QaGptStack


class PipelineStack(QaGptStack):
    def __init__(self, app: App, deployment: Deployment, bundler: Bundler) -> None:
        super().__init__(
            app, deployment, "pipeline", "the state machine, its functions and the reviewers' mail"
        )
        functions, log_group = Functions(self, bundler), self.add_log_group("pipeline")
        always = [logging_to(self.names, "pipeline"), TRACING]
        self._add_mail()
        called = {
            name: functions.add(name, needs, log_group, always, traced=True)
            for name, needs in PIPELINE.items()
        }
        add_runner(self, functions, bundler)
        self._machine_logs = self.add_log_group("machine")
        machine = self._add_machine("Machine", self.names.prefix, "pipeline", called)
        self._watch_for_deaths(machine, called["finish"])
        night = functions.add("night", NIGHT, log_group, always, traced=True)
        self._add_machine("NightMachine", self.names.night_machine, "night", {"night": night})
        self._add_tick(night)

    def _add_mail(self) -> None:
        topic, _ = self.add_encrypted_topic(self.names.review_topic)
        for address in self.deployment.subscribers:
            their_own = {"reviewer": sns.SubscriptionFilter.string_filter(allowlist=[address])}
            topic.add_subscription(subscriptions.EmailSubscription(address, filter_policy=their_own))
        if not self.deployment.subscribers:
            Annotations.of(self).add_warning_v2(
                "qagpt:reviewers", "Nobody will get a review link. Set QAGPT_REVIEWERS in cdk.json."
            )

    def _add_machine(
        self, construct: str, name: str, asl: str, called: dict[str, lambda_.Function]
    ) -> stepfunctions.StateMachine:
        machine = stepfunctions.StateMachine(
            self,
            construct,
            state_machine_name=name,
            definition_body=stepfunctions.DefinitionBody.from_file(str(definition_path(asl))),
            definition_substitutions={key: function.function_arn for key, function in called.items()},
            # A gate's input holds its task token.
            logs=stepfunctions.LogOptions(
                destination=self._machine_logs,
                level=stepfunctions.LogLevel.ALL,
                include_execution_data=False,
            ),
            tracing_enabled=True,
        )
        arns = [function.function_arn for function in called.values()]
        machine.add_to_role_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=arns))
        acknowledge_wildcard(machine, "*", "The actions of log delivery and X-Ray take no resource.")
        return machine

    def _watch_for_deaths(self, machine: stepfunctions.StateMachine, finish: lambda_.Function) -> None:
        ended = events.EventPattern(
            source=["aws.states"],
            detail_type=["Step Functions Execution Status Change"],
            detail={
                "stateMachineArn": [machine.state_machine_arn],
                "status": ["FAILED", "TIMED_OUT", "ABORTED"],
            },
        )
        events.Rule(
            self,
            "ExecutionEnded",
            description="Fails the run of an execution that died outside any Catch.",
            event_pattern=ended,
            targets=[targets.LambdaFunction(finish)],
        )

    def _add_tick(self, night: lambda_.Function) -> None:
        """One EventBridge schedule for all projects. The function reads their own from the profiles."""
        invoking = iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[night.function_arn])
        ours = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        role = iam.Role(
            self,
            "TickRole",
            assumed_by=iam.ServicePrincipal("scheduler.amazonaws.com").with_conditions(ours),
            inline_policies={"tick": iam.PolicyDocument(statements=[invoking])},
        )
        scheduler.CfnSchedule(
            self,
            "Tick",
            name=f"{self.names.prefix}-tick",
            description="Starts the nights that are due.",
            schedule_expression="rate(1 minute)",
            flexible_time_window=scheduler.CfnSchedule.FlexibleTimeWindowProperty(mode="OFF"),
            target=scheduler.CfnSchedule.TargetProperty(
                arn=night.function_arn,
                role_arn=role.role_arn,
                input=json.dumps({"action": "tick"}),
                # The next tick does whatever this one missed.
                retry_policy=scheduler.CfnSchedule.RetryPolicyProperty(maximum_retry_attempts=0),
            ),
        )
