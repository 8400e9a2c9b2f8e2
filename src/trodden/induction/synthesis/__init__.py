"""Searches for the steps that explain a set of demonstrations."""
