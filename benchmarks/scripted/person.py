"""A script's hands: real mouse and key events, with the slips that people make."""

from random import Random

from playwright.sync_api import Locator, Page


class Person:
    def __init__(self, page: Page, random: Random, sloppiness: float = 0.2) -> None:
        self.page, self.random, self.sloppiness = page, random, sloppiness

    def slips(self) -> bool:
        return self.random.random() < self.sloppiness

    def click(self, target: Locator) -> None:
        target.click()
        self._look()

    def misclick(self, harmless: Locator) -> None:
        """Now and then, click something that does nothing."""
        if self.slips():
            self.click(harmless.first)

    def detour(self, *there_and_back: Locator) -> None:
        """Now and then, follow a wrong link and come back."""
        if self.slips():
            for link in there_and_back:
                self.click(link.first)

    def type(self, field: Locator, text: str) -> None:
        field.click()
        if field.input_value():
            self.page.keyboard.press("ControlOrMeta+a")
        if self.slips():
            self.page.keyboard.type(text[:2] + "q")
            self.page.keyboard.press("Backspace")
            text = text[2:]
        self.page.keyboard.type(text)
        self._look()

    def select(self, field: Locator, label: str) -> None:
        if self.slips():
            field.select_option(index=self.random.randrange(field.locator("option").count()))
        field.select_option(label=label)
        self._look()

    def submit(self, button: Locator) -> None:
        """Some people press Enter, and some reach for the mouse."""
        if self.random.random() < 0.4:
            self.page.keyboard.press("Enter")
            self.page.wait_for_timeout(300)
            self._look()
        else:
            self.click(button)

    def _look(self) -> None:
        self.page.wait_for_load_state()
        self.page.wait_for_timeout(60)
