"""A team's test secrets, in Secrets Manager: one secret for each variable."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qagpt.errors import TransientError

if TYPE_CHECKING:
    from mypy_boto3_secretsmanager import SecretsManagerClient

NAME = r"^[A-Z][A-Z0-9_]{0,99}$"
VALUE_CHARS = 16_000
# Together they stay within the 29 seconds that API Gateway gives a request.
DELETION_WAITS_S = (0, 0.5, 1, 2, 4, 6, 8)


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
        """A secret is deleted in the background, and its name is refused until that is done."""
        for wait_s in DELETION_WAITS_S:
            time.sleep(wait_s)
            with suppress(self.client.exceptions.InvalidRequestException):
                if self._stored(self.prefix + name, value):
                    return
        raise TransientError(f"{name} is still being deleted. Set it again in a minute.")

    def _stored(self, secret: str, value: str) -> bool:
        errors = self.client.exceptions
        try:
            self.client.create_secret(Name=secret, SecretString=value)
        except errors.ResourceExistsException:
            try:
                self.client.put_secret_value(SecretId=secret, SecretString=value)
            except errors.ResourceNotFoundException:
                return False
        return True

    def delete(self, name: str) -> None:
        with suppress(self.client.exceptions.ResourceNotFoundException):
            self.client.delete_secret(SecretId=self.prefix + name, ForceDeleteWithoutRecovery=True)

    def names(self) -> list[str]:
        pages = self.client.get_paginator("list_secrets").paginate(
            Filters=[{"Key": "name", "Values": [self.prefix]}]
        )
        found = (secret["Name"] for page in pages for secret in page["SecretList"])
        return sorted(name.removeprefix(self.prefix) for name in found if name.startswith(self.prefix))
