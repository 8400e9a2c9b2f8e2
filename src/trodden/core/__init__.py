"""The data model and the language of workflows. Everything else builds on this package."""
