"""One EventBridge schedule for all projects. The function reads their own from the profiles."""

import json

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_scheduler as scheduler

from qagpt_stacks.stack import QaGptStack


def add_tick(stack: QaGptStack, night: lambda_.Function) -> None:
    invoking = iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[night.function_arn])
    ours = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
    role = iam.Role(
        stack,
        "TickRole",
        assumed_by=iam.ServicePrincipal("scheduler.amazonaws.com").with_conditions(ours),
        inline_policies={"tick": iam.PolicyDocument(statements=[invoking])},
    )
    scheduler.CfnSchedule(
        stack,
        "Tick",
        name=f"{stack.names.prefix}-tick",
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
