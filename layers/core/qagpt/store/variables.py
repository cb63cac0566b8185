"""A team's test secrets, in Secrets Manager: one secret for each variable."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

NAME = r"^[A-Z][A-Z0-9_]{0,99}$"
VALUE_CHARS = 16_000


@dataclass(frozen=True)
class Variables:
    client: "SecretsManagerClient"
    # Ends with a slash.
    prefix: str

    def get(self, name: str) -> str | None:
        if not re.fullmatch(NAME, name):
            return None
        try:
            return self.client.get_secret_value(SecretId=self.prefix + name)["SecretString"]
        except self.client.exceptions.ResourceNotFoundException:
            return None

    def set(self, name: str, value: str) -> None:
        try:
            self.client.create_secret(Name=self.prefix + name, SecretString=value)
        except self.client.exceptions.ResourceExistsException:
            self.client.put_secret_value(SecretId=self.prefix + name, SecretString=value)

    def delete(self, name: str) -> None:
        with suppress(self.client.exceptions.ResourceNotFoundException):
            self.client.delete_secret(SecretId=self.prefix + name, ForceDeleteWithoutRecovery=True)

    def names(self) -> list[str]:
        pages = self.client.get_paginator("list_secrets").paginate(
            Filters=[{"Key": "name", "Values": [self.prefix]}]
        )
        found = (secret["Name"] for page in pages for secret in page["SecretList"])
        return sorted(name.removeprefix(self.prefix) for name in found if name.startswith(self.prefix))
