"""The report: one HTML page that needs no script, server or network."""

from trodden.serving.report.rendering import page

__all__ = ["page"]
