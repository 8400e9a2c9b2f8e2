"""Settings that work as they are."""
