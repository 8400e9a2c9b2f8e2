"""Settings: one section for each part of the pipeline, read from a TOML file."""

from pathlib import Path

from pydantic import Field

from trodden.core.query import Data
from trodden.core.settings.evaluators import DEFAULT_EVALUATORS, EvaluatorSettings
from trodden.core.settings.file import parse
from trodden.core.settings.learning import InductionSettings, MatchingSettings, TransferSettings
from trodden.core.settings.model import ModelSettings
from trodden.core.settings.pipeline import PipelineSettings, PublishSettings
from trodden.core.settings.reading import FilterSettings, PrivacySettings, ReadingSettings

__all__ = ["DEFAULT_FILE", "DEFAULT_STORE", "Settings", "load_settings"]

DEFAULT_FILE = "trodden.toml"
DEFAULT_STORE = ".trodden"


class Settings(Data):
    sources: tuple[str, ...] = ()
    store: str | None = None
    workflows: str | None = None  # the folder of those that people write
    evaluators: tuple[EvaluatorSettings, ...] = DEFAULT_EVALUATORS
    reading: ReadingSettings = ReadingSettings()
    privacy: PrivacySettings = PrivacySettings()
    filter: FilterSettings = FilterSettings()
    induction: InductionSettings = InductionSettings()
    matching: MatchingSettings = MatchingSettings()
    transfer: TransferSettings = TransferSettings()
    publish: PublishSettings = PublishSettings()
    pipeline: PipelineSettings = PipelineSettings()
    model: ModelSettings | None = None
    folder: Path = Field(default_factory=Path.cwd, exclude=True)  # where the file lies

    def locate(self, location: str) -> str:
        """Paths in the settings start from the settings file, wherever the command is typed."""
        return location if "://" in location else str(self.folder / Path(location).expanduser())

    @property
    def store_location(self) -> str:
        return self.locate(self.store) if self.store else DEFAULT_STORE


def load_settings(path: str | Path | None = None) -> Settings:
    """The settings in the file; without one, those in `trodden.toml` if it is there, else the defaults."""
    if path is None and not Path(DEFAULT_FILE).exists():
        return Settings()
    file = Path(path or DEFAULT_FILE).expanduser()
    return parse(file, Settings).but(folder=file.absolute().parent)
