"""The store: fingerprinted Parquet and a log of snapshots, in a folder or on S3."""

from trodden.storage.log import Snapshot
from trodden.storage.store import Store

__all__ = ["Snapshot", "Store"]
