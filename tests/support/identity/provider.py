"""django-oauth-toolkit as an OpenID Connect provider, in one file. It runs in an environment of its own.

Its arguments are a port and a file with its signing key. Two routes under /admin/ let a test manage it.
"""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

PORT, KEY_FILE = sys.argv[1:]
SIGN_IN = """<!doctype html><title>Accounts</title><form method="post">{% csrf_token %}{{ form }}
<input type="hidden" name="next" value="{{ next }}"><button>Log in</button></form>"""
TEMPLATES = [("django.template.loaders.locmem.Loader", {"registration/login.html": SIGN_IN})]

settings.configure(
    SECRET_KEY="for-tests",
    ALLOWED_HOSTS=["localhost", "127.0.0.1"],
    ROOT_URLCONF=__name__,
    LOGIN_URL="/login/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "accounts.sqlite3"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")),
        "oauth2_provider",
    ],
    MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "sessions", "oauth2_provider")),
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    TEMPLATES=[
        {"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": TEMPLATES}}
    ],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": Path(KEY_FILE).read_text(encoding="utf-8"),
        "OAUTH2_VALIDATOR_CLASS": "__main__.WithTeams",
        "SCOPES": dict.fromkeys(("openid", "email", "profile"), ""),
    },
)
django.setup()

from django.contrib.auth.models import Group, User  # noqa: E402
from django.contrib.auth.views import LoginView  # noqa: E402
from django.http import HttpResponse  # noqa: E402
from django.urls import include, path  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402


class WithTeams(OAuth2Validator):
    oidc_claim_scope = None

    def get_additional_claims(self, request):
        user = request.user
        teams = [group.name for group in user.groups.order_by("name")]
        return {"email": user.email, "email_verified": "unverified" not in user.username, "team": teams}

    def get_id_token_dictionary(self, token, token_handler, request):
        claims, expiry = super().get_id_token_dictionary(token, token_handler, request)
        kept_for_userinfo = ("email", "email_verified", "team") if "thin" in request.user.username else ()
        return {name: value for name, value in claims.items() if name not in kept_for_userinfo}, expiry


def add(request):
    from oauth2_provider.models import Application

    given = request.POST
    if "client_id" in given:
        Application.objects.filter(client_id=given["client_id"]).delete()
        Application.objects.create(
            **given.dict(),
            client_type="confidential",
            authorization_grant_type="authorization-code",
            algorithm="RS256",
            skip_authorization=True,
        )
    else:
        user = User.objects.create_user(given["name"], given["email"], given["password"])
        user.groups.set(Group.objects.get_or_create(name=name)[0] for name in given.getlist("teams"))
    return HttpResponse()


def rotate(request):
    from oauth2_provider.settings import oauth2_settings

    oauth2_settings.OIDC_RSA_PRIVATE_KEY = request.POST["key"]
    return HttpResponse()


urlpatterns = [
    path("login/", LoginView.as_view()),
    path("admin/add", add),
    path("admin/rotate", rotate),
    path("o/", include("oauth2_provider.urls", namespace="oauth2_provider")),
]
call_command("migrate", run_syncdb=True, verbosity=0)
call_command("runserver", f"127.0.0.1:{PORT}", use_reloader=False, skip_checks=True)
