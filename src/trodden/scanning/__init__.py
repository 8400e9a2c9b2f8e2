"""What recordings repeat, found in one quick pass. `trodden scan` shows it, and guides are induced from it."""
