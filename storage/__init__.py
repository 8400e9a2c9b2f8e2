"""Blobs, artifacts and the snapshot log."""
