"""The Django site, with its database in a temporary file."""

import os
import secrets
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import transaction

from benchmarks.admin.rows import TABLES, Rows

HOST = "catalogue.localhost"
_folder = TemporaryDirectory(prefix="trodden-admin-")


@cache
def application() -> Any:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"  # Playwright's sync API keeps an event loop on this thread
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        SECRET_KEY=secrets.token_hex(),
        ALLOWED_HOSTS=[HOST],
        ROOT_URLCONF="benchmarks.admin.urls",
        STATIC_URL="/static/",
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in contrib), "benchmarks.admin.catalogue"],
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        LOGGING={"version": 1, "disable_existing_loggers": False, "loggers": {"django.request": {"level": "ERROR"}}},
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": f"{_folder.name}/catalogue.sqlite3",
                "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
            }
        },
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)
    return StaticFilesHandler(get_wsgi_application())


def load(rows: Rows, permissions: tuple[str, ...], changed_layout: bool) -> None:
    """Start afresh, with a clerk who may do these things ("view", "add", "change") to every table."""
    from benchmarks.admin.catalogue.admin import arrange

    arrange(changed_layout)
    with transaction.atomic():
        apps.get_model("admin.LogEntry").objects.all().delete()
        for table in reversed(TABLES):
            apps.get_model("catalogue", table).objects.all().delete()
        for table in TABLES:
            model = apps.get_model("catalogue", table)
            model.objects.bulk_create(model(**row) for row in rows[table])
        names = [f"{permission}_{table}" for permission in permissions for table in TABLES]
        _clerk().user_permissions.set(apps.get_model("auth.Permission").objects.filter(codename__in=names))


def dump() -> Rows:
    return {table: list(apps.get_model("catalogue", table).objects.values()) for table in TABLES}


def session_cookie() -> str:
    from django.test import Client

    client = Client()
    client.force_login(_clerk())
    return str(client.cookies["sessionid"].value)


def _clerk() -> Any:
    return apps.get_model("auth.User").objects.get_or_create(username="clerk", is_staff=True)[0]
