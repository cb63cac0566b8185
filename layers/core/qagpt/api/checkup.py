"""What a first deployment gets wrong, as only the instance itself can see it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote

from qagpt.auth import Caller
from qagpt.diagnosis import Diagnosis, examine
from qagpt.errors import QaGptError
from qagpt.knowledge.profile import GateReviewers
from qagpt.providers.registry import describe_provider, within_a_request
from qagpt.services import Services
from qagpt.waiting import waiting_for_outside

# Room for a few runs at once, and for the API beside them.
RUNS_AT_ONCE = 5
PENDING = "PendingConfirmation"


@dataclass(frozen=True)
class Subscription:
    address: str
    arn: str
    # Whose mail it gets. None is everybody's.
    reviewers: list[str] | None

    @property
    def is_confirmed(self) -> bool:
        return self.arn.startswith("arn:")


def checkup(services: Services, caller: Caller) -> list[Diagnosis]:
    return [
        examine("model", lambda: _model(services)),
        examine("mail", lambda: _mail(services, caller)),
        examine("quota", lambda: _quota(services), "warning"),
        examine("runner", lambda: _runner(services), "warning"),
    ]


def _model(services: Services) -> str:
    settings = within_a_request(services.settings_with_secrets())
    with waiting_for_outside():
        return describe_provider(settings)


def _mail(services: Services, caller: Caller) -> str:
    if services.wiring.has_inbox:
        return "Mail is shown at /inbox, and not sent."
    reviewers = _reviewers(services, caller.team)
    subscriptions = list(_subscriptions(services))
    problems = [_unreached(address, subscriptions) for address in reviewers]
    problems += [_overhearing(each, caller) for each in subscriptions]
    if not reviewers:
        problems.append("Nobody is a reviewer. Set QAGPT_REVIEWERS in cdk.json, and deploy.")
    if any(problems):
        raise QaGptError("\n".join(filter(None, problems)))
    return f"Each reviewer has a confirmed subscription to their own mail: {', '.join(reviewers)}."


def _reviewers(services: Services, team: str) -> list[str]:
    profile = services.profile(team)
    named = {
        address.lower()
        for project in (profile.defaults, *profile.projects.values())
        for domain in ("", *project.reviewers.domains)
        for gate in GateReviewers.model_fields
        for address in project.reviewers_for(gate, domain, services.settings.qagpt_reviewers)
    }
    return sorted(named)


def _subscriptions(services: Services) -> Iterator[Subscription]:
    sns = services.client("sns")
    for page in sns.get_paginator("list_subscriptions_by_topic").paginate(TopicArn=services.wiring.topic_arn):
        for each in page["Subscriptions"]:
            address, arn = each["Endpoint"].lower(), each["SubscriptionArn"]
            if not arn.startswith("arn:"):
                yield Subscription(address, arn, [])
                continue
            policy = sns.get_subscription_attributes(SubscriptionArn=arn)["Attributes"].get("FilterPolicy")
            yield Subscription(address, arn, json.loads(policy or "{}").get("reviewer"))


def _unreached(address: str, subscriptions: list[Subscription]) -> str:
    if any(address in (each.reviewers or []) for each in subscriptions):
        return ""
    own = [each for each in subscriptions if each.address == address]
    if confirmed := next((each for each in own if each.is_confirmed), None):
        return "" if confirmed.reviewers is None else f"{address} is filtered out. {_refilter(confirmed)}"
    if any(each.arn == PENDING for each in own):
        return f"{address} has not confirmed the mail from SNS, and gets nothing until they do."
    return f"{address} is not subscribed. Add them to `other_reviewers` in cdk.json, and deploy."


def _overhearing(subscription: Subscription, caller: Caller) -> str:
    if subscription.reviewers is not None:
        return ""
    if not caller.is_admin:
        return "A subscription has no filter, and gets every review link. The instance's own key shows which."
    return f"{subscription.address} has no filter, and gets every review link. {_refilter(subscription)}"


def _refilter(subscription: Subscription) -> str:
    policy = quote(json.dumps({"reviewer": [subscription.address]}))
    return (
        f"Run: aws sns set-subscription-attributes --subscription-arn {subscription.arn} "
        f"--attribute-name FilterPolicy --attribute-value {policy}"
    )


def _quota(services: Services) -> str:
    limit = services.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    # Each shard holds the function that waits for it, and the runner.
    per_run = 2 * services.settings.qagpt_shards_at_once
    if limit < RUNS_AT_ONCE * per_run:
        raise QaGptError(
            f"The account runs {limit} functions at once, and one run's tests take up to {per_run}. Ask for "
            'more "Concurrent executions" of Lambda in Service Quotas, or lower QAGPT_SHARDS_AT_ONCE.'
        )
    return f"{limit} functions can run at once, and one run's tests take up to {per_run}."


def _runner(services: Services) -> str:
    if not services.wiring.runner_has_browser:
        raise QaGptError(
            "The runner has no browser, so UI tests and suites can't run. "
            'Set "browser_runner": true in cdk.json, and deploy where Docker runs.'
        )
    return "The runner takes API, unit and browser tests."
