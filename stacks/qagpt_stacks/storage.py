"""The bucket, the table and the secrets."""

from aws_cdk import App, CfnOutput, Duration, RemovalPolicy, SecretValue
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager

from qagpt.store.bucket import LENT
from qagpt.store.records import NIGHTLY_PREFIX, NIGHTLY_RUNS_KEPT
from qagpt.store.table import INDEX_SORT_KEY, INDEXES, PURGE_AT
from qagpt_stacks.deployment import Deployment
from qagpt_stacks.nag import acknowledge
from qagpt_stacks.names import Secret
from qagpt_stacks.stack import QaGptStack

KEPT_FOR_DAYS = 90
GENERATED: dict[Secret, str] = {"api-key": "QAGPT_API_KEY", "webhook": "QAGPT_WEBHOOK_SECRET"}
FILLED_BY_HAND: dict[Secret, str] = {
    "model": "GEMINI_API_KEY or OPENAI_API_KEY",
    "trackers": "GITHUB_TOKEN, GITLAB_TOKEN, JIRA_TOKEN and TESTRAIL_TOKEN",
}
SIGN_ON: dict[Secret, str] = {"sign-on": "OIDC_CLIENT_SECRET"}


class StorageStack(QaGptStack):
    def __init__(self, app: App, deployment: Deployment) -> None:
        super().__init__(app, deployment, "storage", "runs, documents and secrets")
        self._add_bucket()
        self._add_table()
        self._add_secrets()
        acknowledge(self, "SMG4", "People and trackers hold these values, so only a person can rotate them.")

    def _add_bucket(self) -> None:
        kept_for = Duration.days(KEPT_FOR_DAYS)
        nightly_runs = s3.LifecycleRule(
            prefix=f"runs/{NIGHTLY_PREFIX}",
            # The table deletes an item up to a few days late, and a run must not outlive its objects.
            expiration=Duration.days(NIGHTLY_RUNS_KEPT.days + 7),
            noncurrent_version_expiration=Duration.days(1),
        )
        access_logs = s3.Bucket(
            self,
            "AccessLogs",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            lifecycle_rules=[s3.LifecycleRule(expiration=kept_for)],
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )
        day = Duration.days(1)
        lent = s3.LifecycleRule(prefix=LENT, expiration=day, noncurrent_version_expiration=day)
        s3.Bucket(
            self,
            "Bucket",
            bucket_name=self.names.bucket,
            versioned=True,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            server_access_logs_bucket=access_logs,
            # Each version of a document has a key of its own, so this expires only what was overwritten.
            lifecycle_rules=[s3.LifecycleRule(noncurrent_version_expiration=kept_for), nightly_runs, lent],
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )

    def _add_table(self) -> None:
        table = dynamodb.Table(
            self,
            "Table",
            table_name=self.names.prefix,
            partition_key=_text("pk"),
            sort_key=_text("sk"),
            time_to_live_attribute=PURGE_AT,
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=True
            ),
            removal_policy=RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
        )
        for name, attribute in INDEXES.items():
            table.add_global_secondary_index(
                index_name=name, partition_key=_text(attribute), sort_key=_text(INDEX_SORT_KEY)
            )

    def _add_secrets(self) -> None:
        for name, setting in GENERATED.items():
            value = secretsmanager.SecretStringGenerator(
                secret_string_template="{}",
                generate_string_key=setting,
                exclude_punctuation=True,
                password_length=48,
            )
            secretsmanager.Secret(
                self,
                name,
                secret_name=self.names.secret(name),
                description=setting,
                generate_secret_string=value,
            )
        for name, settings in (FILLED_BY_HAND | (SIGN_ON if self.deployment.oidc_issuer else {})).items():
            secretsmanager.Secret(
                self,
                name,
                secret_name=self.names.secret(name),
                description=f"A JSON object with {settings}",
                # CloudFormation would overwrite what people stored if this text ever changed.
                secret_string_value=SecretValue.unsafe_plain_text("{}"),
            )
        CfnOutput(self, "ApiKeySecret", value=self.names.secret("api-key"))


def _text(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
