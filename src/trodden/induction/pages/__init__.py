"""Recordings of pages: their moves, and the steps that explain them."""
