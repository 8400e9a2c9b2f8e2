"""The example: an equipment catalogue, with tools, generated recordings, an evaluator and a live environment."""
