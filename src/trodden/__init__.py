"""Trodden turns recordings of work into tested, reusable workflows."""
