"""How strictly something is masked: the settings that are not at their defaults, and the version of the rules."""

from collections.abc import Mapping
from typing import Any

from trodden.core.settings.reading import PrivacySettings
from trodden.safety import secrets

Level = Mapping[str, Any]


def level_of(privacy: PrivacySettings) -> dict[str, Any]:
    return privacy.model_dump(mode="json", exclude_defaults=True) | {"rules": secrets.VERSION}


def strictest(had: Level, wanted: Level) -> dict[str, Any]:
    """Both together. Each setting is a switch away from its default, or a list of fields."""
    both = {**had, **wanted}
    if "fields" in both:
        both["fields"] = sorted({*had.get("fields", ()), *wanted.get("fields", ())})
    return both


def beyond(one: Level, other: Level) -> list[str]:
    """The settings by which the one masks what the other does not."""
    plain = strictest(other, {})
    return [name for name, value in strictest(other, one).items() if value != plain.get(name)]


def looser(wanted: Level, had: Level) -> list[str]:
    return [name for name in beyond(had, wanted) if name != "rules"]
