"""One module for each stage. Its `plan` says what work it wants, names the function that does it, and records it."""
