"""API Gateway, in front of the one function that serves the API, the webhooks and the pages."""

import json

from aws_cdk import App, CfnOutput, RemovalPolicy
from aws_cdk import aws_apigateway as gateway
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_ssm as ssm

from qagpt.sign_on.setup import CALLBACK
from qagpt_stacks.bundling.bundler import Bundler
from qagpt_stacks.deployment import Deployment
from qagpt_stacks.functions import Functions
from qagpt_stacks.nag import acknowledge
from qagpt_stacks.needs import API
from qagpt_stacks.roles import logging_to
from qagpt_stacks.stack import QaGptStack

STAGE = "v1"
BURST_S = 5
# A review link is a path, so no path is logged. X-Ray and execution logs record paths, and stay off.
ACCESS_LOG = {
    "request_id": "$context.requestId",
    "time": "$context.requestTime",
    "ip": "$context.identity.sourceIp",
    "method": "$context.httpMethod",
    "status": "$context.status",
    "latency_ms": "$context.responseLatency",
    "error": "$context.error.responseType",
}
OWN_CHECKS = "The function checks each key, signature, session and link itself."
LOG_POLICY = "arn:<AWS::Partition>:iam::aws:policy/service-role/AmazonAPIGatewayPushToCloudWatchLogs"
FINDINGS = {
    "APIG2": "The function validates each request, and a webhook's body must reach it untouched.",
    "APIG3": "A web ACL would record review links in its samples. The stage is throttled.",
    "APIG4": OWN_CHECKS,
    "APIG6": "Execution logs record paths, and so review links. The access log is on.",
    "COG4": OWN_CHECKS,
    f"IAM4[Policy::{LOG_POLICY}]": "API Gateway has one logging role for all the APIs of a region.",
}


class ApiStack(QaGptStack):
    def __init__(self, app: App, deployment: Deployment, bundler: Bundler) -> None:
        super().__init__(app, deployment, "api", "the API, the webhooks and the pages")
        function = Functions(self, bundler).add(
            "api", API, self.add_log_group("api"), [logging_to(self.names, "api")], traced=False
        )
        api = self._add_gateway(function)
        for rule, reason in FINDINGS.items():
            acknowledge(api, rule, reason)
        url = f"https://{api.rest_api_id}.execute-api.{self.region}.{self.url_suffix}/{STAGE}"
        ssm.StringParameter(self, "UrlParameter", parameter_name=self.names.url_parameter, string_value=url)
        CfnOutput(self, "Url", value=url, description="QAGPT_URL")
        if deployment.oidc_issuer:
            CfnOutput(
                self, "SignOnRedirect", value=url + CALLBACK, description="Register it with the provider"
            )

    def _add_gateway(self, function: lambda_.Function) -> gateway.LambdaRestApi:
        deployment = self.deployment
        stage = gateway.StageOptions(
            stage_name=STAGE,
            throttling_rate_limit=deployment.requests_per_second,
            throttling_burst_limit=deployment.requests_per_second * BURST_S,
            access_log_destination=gateway.LogGroupLogDestination(self.add_log_group("access")),
            access_log_format=gateway.AccessLogFormat.custom(json.dumps(ACCESS_LOG)),
        )
        api = gateway.LambdaRestApi(
            self,
            "Gateway",
            rest_api_name=self.names.prefix,
            handler=function,
            integration_options=gateway.LambdaIntegrationOptions(allow_test_invoke=False),
            endpoint_types=[gateway.EndpointType.REGIONAL],
            # Every body arrives byte for byte, as signatures and uploads need.
            binary_media_types=["*/*"],
            deploy_options=stage,
            # Retained, since other APIs of the region may have come to log through it.
            cloud_watch_role=deployment.api_log_role,
            cloud_watch_role_removal_policy=RemovalPolicy.RETAIN if deployment.api_log_role else None,
        )
        api.node.try_remove_child("Endpoint")
        return api
