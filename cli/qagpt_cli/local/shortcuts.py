"""Things that the pinned moto does slowly, and that took over half of a local run's time."""

from functools import cache, lru_cache
from threading import Lock
from typing import Any

from moto.core.serialize import JSONSerializer
from moto.dynamodb.models.dynamo_type import DynamoType, LimitedSizeDict
from moto.settings import moto_server_port
from moto.stepfunctions.parser.asl.component.state.exec.state_task import lambda_eval_utils
from moto.stepfunctions.parser.asl.parse.asl_parser import AmazonStateLanguageParser
from moto.stepfunctions.parser.asl.parse.preprocessor import Preprocessor
from moto.stepfunctions.parser.asl.utils import json_path
from moto.stepfunctions.parser.asl.utils.boto_client import boto_client_for

_parse_once = cache(AmazonStateLanguageParser.parse)
_serialize_structure = JSONSerializer._serialize_type_structure
_making_client = Lock()


def take_shortcuts() -> None:
    AmazonStateLanguageParser.parse = staticmethod(_parse)  # type: ignore[method-assign]
    JSONSerializer._serialize_type_structure = _serialize  # type: ignore[method-assign, assignment]
    vars(lambda_eval_utils)["boto_client_for"] = _client
    # moto adds up an item's size anew for each attribute. Our table does it once.
    LimitedSizeDict.__setitem__ = dict.__setitem__  # type: ignore[method-assign]
    vars(json_path)["parse"] = cache(vars(json_path)["parse"])


def _client(region: str, service: str, state_credentials: Any = None) -> Any:
    """moto makes a client for every invocation, from a session that threads can't share."""
    with _making_client:
        return _client_at(moto_server_port(), region, service)


@lru_cache(maxsize=1)
def _client_at(_port: str, region: str, service: str) -> Any:
    return boto_client_for(region, service)


def _parse(definition: str) -> Any:
    """moto parses the definition for every execution. Only the program built from the tree holds state."""
    _, tree = _parse_once(definition)
    return Preprocessor().visit(tree), tree


def _serialize(self: JSONSerializer, serialized: Any, value: Any, shape: Any, key: str) -> None:
    """moto searches each attribute for ten possible types, each under many spellings."""
    if shape.name == "AttributeValue":
        serialized[key] = _on_the_wire(value)
    else:
        _serialize_structure(self, serialized, value, shape, key)


def _on_the_wire(attribute: Any) -> dict[str, Any]:
    ((kind, value),) = (attribute.to_json() if isinstance(attribute, DynamoType) else attribute).items()
    if kind == "M":
        return {kind: {name: _on_the_wire(each) for name, each in value.items()}}
    return {kind: list(map(_on_the_wire, value)) if kind == "L" else value}
