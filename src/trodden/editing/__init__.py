"""Workflows that people write or correct, as YAML files in a folder."""
