"""What the four stacks share."""

import os

from aws_cdk import App, Environment, RemovalPolicy, Stack
from aws_cdk import aws_kms as kms
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sns as sns

from qagpt_stacks.deployment import Deployment
from qagpt_stacks.names import LogGroup

# What a publisher needs of a topic's key.
KEY_ACTIONS = ["Decrypt", "GenerateDataKey"]


class QaGptStack(Stack):
    def __init__(self, app: App, deployment: Deployment, part: str, description: str) -> None:
        super().__init__(
            app,
            f"{deployment.names.prefix}-{part}",
            description=f"QA-GPT: {description}",
            env=Environment(region=deployment.region or None),
        )
        self.deployment, self.names = deployment, deployment.names

    @property
    def known_region(self) -> str:
        """As text, for the choices that can't wait until CloudFormation knows it."""
        return self.deployment.region or os.environ.get("CDK_DEFAULT_REGION", "")

    def add_log_group(self, name: LogGroup) -> logs.LogGroup:
        return logs.LogGroup(
            self,
            f"{name.title()}Logs",
            log_group_name=self.names.log_group(name),
            retention=logs.RetentionDays.THREE_MONTHS,
            removal_policy=RemovalPolicy.DESTROY,
        )

    def add_encrypted_topic(self, name: str) -> tuple[sns.Topic, kms.Key]:
        key = kms.Key(
            self, "TopicKey", description=name, enable_key_rotation=True, removal_policy=RemovalPolicy.DESTROY
        )
        topic = sns.Topic(
            self, "Topic", topic_name=name, display_name="QA-GPT", master_key=key, enforce_ssl=True
        )
        return topic, key
