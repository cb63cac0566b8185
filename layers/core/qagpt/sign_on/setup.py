"""What must be set before anyone can sign in. Only an instance checks it: a local run has no use for it."""

from qagpt.errors import InputError
from qagpt.knowledge.profile import Profile
from qagpt.settings import Settings
from qagpt.target import is_loopback, origin

PATH = "/dashboard/sign-on"
# Where the provider sends people back to.
CALLBACK = f"{PATH}/callback"


def is_protected(url: str) -> bool:
    return origin(url) is not None and (url.lower().startswith("https:") or is_loopback(url))


def check_settings(settings: Settings) -> None:
    if settings.oidc_issuer and not is_protected(settings.oidc_issuer):
        raise InputError(
            "OIDC_ISSUER is not an address that starts with https://.", "Copy the issuer from your provider."
        )
    if bool(settings.oidc_issuer) != bool(settings.oidc_client_id):
        raise InputError("Single sign-on needs both OIDC_ISSUER and OIDC_CLIENT_ID.", "Set both, or neither.")


def check_profile(settings: Settings, profile: Profile) -> None:
    projects = (profile.defaults, *profile.projects.values())
    if not settings.oidc_issuer and any(project.signed_in_reviewers for project in projects):
        raise InputError(
            "The profile sets signed_in_reviewers, but nobody can sign in to this instance.",
            "Set OIDC_ISSUER and OIDC_CLIENT_ID, or take it out of the profile.",
        )
