"""Turns verified recordings into drafts of workflows."""
