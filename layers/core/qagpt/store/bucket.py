"""Typed access to the one S3 bucket."""

import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from pydantic import BaseModel

from qagpt.errors import NotFoundError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

M = TypeVar("M", bound=BaseModel)
PRESIGNED_FOR_S = 900
# The bucket deletes these after a day.
LENT = "lent/"


@dataclass(frozen=True)
class Bucket:
    client: "S3Client"
    name: str

    def find_bytes(self, key: str, most_bytes: int | None = None) -> bytes | None:
        try:
            return self.client.get_object(Bucket=self.name, Key=key)["Body"].read(most_bytes)
        except self.client.exceptions.NoSuchKey:
            return None

    def read(self, key: str) -> bytes:
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def presigned(self, method: Literal["get_object", "put_object"], key: str) -> str:
        return self.client.generate_presigned_url(method, {"Bucket": self.name, "Key": key}, PRESIGNED_FOR_S)

    def lend(self, content: bytes, media_type: str, disposition: str = "inline") -> str:
        """An address that gives this content for a few minutes."""
        place = {"Bucket": self.name, "Key": LENT + secrets.token_hex(16)}
        self.client.put_object(Bucket=self.name, Key=place["Key"], Body=content)
        shown_as = {"ResponseContentType": media_type, "ResponseContentDisposition": disposition}
        return self.client.generate_presigned_url("get_object", place | shown_as, PRESIGNED_FOR_S)


@dataclass(frozen=True)
class Slot(Generic[M]):
    """One object's place in the bucket."""

    bucket: Bucket
    key: str
    shape: type[M]

    def put(self, content: M) -> None:
        bucket, body = self.bucket, content.model_dump_json().encode()
        bucket.client.put_object(Bucket=bucket.name, Key=self.key, Body=body, ContentType="application/json")

    def find(self) -> M | None:
        body = self.bucket.find_bytes(self.key)
        return None if body is None else self.shape.model_validate_json(body)

    def get(self) -> M:
        found = self.find()
        if found is None:
            raise NotFoundError(f"{self.key} is not stored.")
        return found
