"""Events as each tracker sends them, for the issue acme/shop#12 or SHOP-12."""

import hmac
import json

SECRET = "secret-of-the-tests"
UPDATED = "2026-03-01T10:00:00Z"


def github_event(title, body, labels=("qa-gpt",), action="opened", closed=False, updated=UPDATED, number=12):
    issue = {
        "number": number,
        "title": title,
        "body": body,
        "state": "closed" if closed else "open",
        "labels": [{"name": label} for label in labels],
        "html_url": f"https://github.example/acme/shop/issues/{number}",
        "updated_at": updated,
    }
    return {"action": action, "issue": issue}


def gitlab_event(title, body, labels=("qa-gpt",), action="open", closed=False, updated=UPDATED):
    issue = {
        "iid": 12,
        "title": title,
        "description": body,
        "action": action,
        "state": "closed" if closed else "opened",
        "url": "https://gitlab.example/acme/shop/-/issues/12",
        "updated_at": updated,
    }
    return {
        "object_kind": "issue",
        "project": {"path_with_namespace": "acme/shop"},
        "object_attributes": issue,
        "labels": [{"title": label} for label in labels],
    }


def jira_event(title, body, labels=("qa-gpt",), action="jira:issue_created", closed=False, updated=UPDATED):
    fields = {
        "summary": title,
        "description": body,
        "labels": list(labels),
        "status": {"statusCategory": {"key": "done" if closed else "new"}},
        "updated": updated,
    }
    issue = {"key": "SHOP-12", "self": "https://jira.example/rest/api/2/issue/10012", "fields": fields}
    return {"webhookEvent": action, "issue": issue}


EVENTS = {"github": github_event, "gitlab": gitlab_event, "jira": jira_event}


def signed(tracker, event, secret=SECRET, kind=None):
    """The headers and the body. `event` is a payload, or the very bytes to send."""
    body = event if isinstance(event, bytes) else json.dumps(event, ensure_ascii=False).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    headers = {
        "github": {"X-GitHub-Event": kind or "issues", "X-Hub-Signature-256": signature},
        "gitlab": {"X-Gitlab-Event": kind or "Issue Hook", "X-Gitlab-Token": secret},
        "jira": {"X-Hub-Signature": signature},
    }
    return headers[tracker], body
