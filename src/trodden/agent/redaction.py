"""Stands between a live world and the model, so that the model meets secrets only as pseudonyms."""

from typing import Any

from trodden.core.settings.reading import PrivacySettings
from trodden.core.tree import Node
from trodden.llm.describe import page_text
from trodden.readers.masking import Masker
from trodden.text.words import PSEUDONYM

_NAMING = ("type", "name", "id", "label", "placeholder")


class Redactor:
    def __init__(self, privacy: PrivacySettings) -> None:
        self._masker = Masker(privacy)

    def mask(self, value: Any) -> Any:
        return self._masker.value(value)

    def mask_page(self, page: Node) -> str:
        fields = [node.attrs for node in page.walk() if "value" in node.attrs and node.attrs.get("type") != "submit"]
        self.mask([{attrs[name]: attrs["value"] for name in _NAMING if name in attrs} for attrs in fields])
        return self._masker.text(page_text(page))

    def unmask(self, value: Any) -> Any:
        """The real values again, for an action that the model chose."""
        if isinstance(value, dict):
            return {key: self.unmask(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.unmask(item) for item in value]
        secrets = self._masker.secrets
        return PSEUDONYM.sub(lambda found: secrets.get(found[0], found[0]), value) if isinstance(value, str) else value
