"""What one environment's resources are called.

The gate needs the API, which needs the machine, which needs the gate. Fixed names break that circle.
"""

from dataclasses import dataclass
from typing import Literal

from aws_cdk import Aws

from qagpt.wiring import Wiring
from qagpt_lambdas.catalogue import MODULES

Secret = Literal["model", "trackers", "api-key", "webhook", "sign-on"]
LogGroup = Literal["pipeline", "runner", "api", "machine", "access"]


def arn(service: str, resource: str) -> str:
    return f"arn:{Aws.PARTITION}:{service}:{Aws.REGION}:{Aws.ACCOUNT_ID}:{resource}"


@dataclass(frozen=True)
class Names:
    environment: str

    @property
    def prefix(self) -> str:
        """Also the name of the table, the machine and the API."""
        return f"qagpt-{self.environment}"

    @property
    def bucket(self) -> str:
        return f"{self.prefix}-{Aws.ACCOUNT_ID}-{Aws.REGION}"

    @property
    def bucket_arn(self) -> str:
        return f"arn:{Aws.PARTITION}:s3:::{self.bucket}"

    @property
    def table_arn(self) -> str:
        return arn("dynamodb", f"table/{self.prefix}")

    @property
    def machine_arn(self) -> str:
        return arn("states", f"stateMachine:{self.prefix}")

    @property
    def night_machine(self) -> str:
        return Wiring(machine_arn=self.prefix).night_machine_arn

    @property
    def review_topic(self) -> str:
        return f"{self.prefix}-review"

    @property
    def url_parameter(self) -> str:
        return f"/qagpt/{self.environment}/url"

    @property
    def test_secrets_arn(self) -> str:
        of_any_team = Wiring(environment=self.environment).variables_prefix("*")
        return arn("secretsmanager", f"secret:{of_any_team}*")

    def function(self, name: str) -> str:
        """With the stage's number, so that a listing reads in order."""
        return f"{self.prefix}-{MODULES[name].rpartition('.')[2]}"

    def runner(self, has_browser: bool) -> str:
        """CloudFormation can't turn a zipped function into an image of the same name."""
        return self.function("runner") + ("-browser" if has_browser else "")

    def secret(self, name: Secret) -> str:
        return f"qagpt/{self.environment}/{name}"

    def log_group(self, name: LogGroup) -> str:
        # Step Functions and API Gateway may write under /aws/vendedlogs/ without a policy for each group.
        root = "/aws/vendedlogs/qagpt" if name in ("machine", "access") else "/qagpt"
        return f"{root}/{self.environment}/{name}"
