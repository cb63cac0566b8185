"""Notes what each handler asks of AWS on the local runtime, as IAM would see it in a deployment."""

import json
import threading
from collections import defaultdict
from dataclasses import replace

from aws_lambda_powertools.metrics import EphemeralMetrics
from botocore.client import BaseClient
from botocore.exceptions import ClientError

from qagpt.services import use_services
from tests.infrastructure.equipment.cdk import ACCOUNT, REGION
from tests.infrastructure.equipment.iam import Request


def arn(service, resource):
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"


class Recorder:
    """It also stands in for the handlers' services, so that each gets its deployed function's wiring."""

    def __init__(self, runtime, assembly, monkeypatch):
        self.requests = defaultdict(set)
        # As (name, dimensions).
        self.metrics = []
        self._night_tokens = set()
        self._runtime, self._assembly, self._running = runtime, assembly, threading.local()
        self._watch_handlers(monkeypatch)
        self._watch_calls(monkeypatch)
        monkeypatch.setattr(EphemeralMetrics, "flush_metrics", lambda metrics: self._note_metrics(metrics))
        use_services(self)

    def __getattr__(self, name):
        return getattr(getattr(self._running, "services", self._runtime.services), name)

    def _watch_handlers(self, monkeypatch):
        real_handler = self._runtime.functions.handler

        def handler(name):
            def invoke(event, context):
                if name == "night" and "task_token" in event:
                    self._night_tokens.add(event["task_token"])
                self._running.function = self._assembly.functions[name]
                self._running.services = self._services_for(self._running.function.environment)
                try:
                    return real_handler(name)(event, context)
                finally:
                    del self._running.function

            return invoke

        monkeypatch.setattr(self._runtime.functions, "handler", handler)

    def _services_for(self, variables):
        local = self._runtime.services
        deployed = {
            "environment": variables.get("QAGPT_ENVIRONMENT"),
            "secrets": json.loads(variables.get("QAGPT_SECRETS", "[]")),
            "public_url_parameter": variables.get("QAGPT_PUBLIC_URL_PARAMETER"),
            "public_url": "",
        }
        return replace(local, wiring=local.wiring.model_copy(update=deployed))

    def _watch_calls(self, monkeypatch):
        s3 = self._runtime.services.client("s3")
        real_call, real_presign = BaseClient._make_api_call, s3.generate_presigned_url

        def call(client, operation, parameters):
            self._note(client.meta.service_model.signing_name, operation, parameters)
            try:
                return real_call(client, operation, parameters)
            except ClientError as error:
                # S3 admits that a key is missing only to those who may list the bucket.
                if error.response["Error"]["Code"] == "NoSuchKey":
                    self._note("s3", "ListBucket", {})
                raise

        def presign(method, parameters, *more):
            self._note("s3", s3.meta.method_to_api_mapping[method], parameters)
            return real_presign(method, parameters, *more)

        monkeypatch.setattr(BaseClient, "_make_api_call", call)
        monkeypatch.setattr(s3, "generate_presigned_url", presign)

    def _note(self, service, operation, parameters):
        if function := getattr(self._running, "function", None):
            requests = self._as_requests(f"{service}:{operation}", parameters, function.environment)
            self.requests[function.name].update(requests)

    def _as_requests(self, action, parameters, variables):
        match action.partition(":")[0]:
            case "dynamodb":
                return [_table_request(action, parameters, variables["QAGPT_TABLE"])]
            case "s3":
                action = action.replace("ListObjectsV2", "ListBucket")
                path = "/".join(filter(None, [variables["QAGPT_BUCKET"], parameters.get("Key")]))
                return [Request(action, f"arn:aws:s3:::{path}")]
            case "secretsmanager":
                name = parameters.get("SecretId") or parameters.get("Name")
                return [Request(action, arn("secretsmanager", f"secret:{name}-Ab12Cd") if name else "*")]
            case "ssm":
                return [Request(action, arn("ssm", f"parameter{parameters['Name']}"))]
            case "states":
                return [Request(action, self._machine_resource(parameters, variables["QAGPT_MACHINE_ARN"]))]
            case "lambda" if action == "lambda:GetAccountSettings":
                return [Request(action, "*")]
            case "sns" if action != "sns:Publish":
                return [Request(action, variables["QAGPT_TOPIC_ARN"])]
            case "lambda":
                called = parameters["FunctionName"].split("-")[1].upper()
                function = variables[f"QAGPT_{called}_FUNCTION"]
                return [Request(f"{action}Function", arn("lambda", f"function:{function}"))]
            case "sns":
                through_sns = (("kms:ViaService", f"sns.{REGION}.amazonaws.com"),)
                of_key = [
                    Request(f"kms:{use}", arn("kms", "key/of-the-topic"), through_sns)
                    for use in ("Decrypt", "GenerateDataKey")
                ]
                return [Request(action, variables["QAGPT_TOPIC_ARN"]), *of_key]
        return [Request(action, "a service that no role knows")]

    def _machine_resource(self, parameters, pipeline):
        named = parameters.get("executionArn") or parameters.get("stateMachineArn", "")
        is_night = "-night" in named or parameters.get("taskToken") in self._night_tokens
        machine = f"{pipeline}-night" if is_night else pipeline
        if "executionArn" in parameters:
            return f"{machine.replace(':stateMachine:', ':execution:')}:{named.rpartition(':')[2]}"
        return machine

    def _note_metrics(self, metrics):
        line = metrics.serialize_metric_set()
        (emitted,) = line["_aws"]["CloudWatchMetrics"]
        dimensions = {name: line[name] for name in emitted["Dimensions"][0]}
        self.metrics += [(metric["Name"], dimensions) for metric in emitted["Metrics"]]


def _table_request(action, parameters, table):
    if "IndexName" in parameters:
        key, table = None, f"{table}/index/{parameters['IndexName']}"
    elif "KeyConditionExpression" in parameters:
        key = parameters["ExpressionAttributeValues"][":v0"]["S"]
    else:
        key = (parameters.get("Key") or parameters["Item"])["pk"]["S"]
    return Request(action, arn("dynamodb", f"table/{table}"), (("dynamodb:LeadingKeys", key),))
