"""What to compute and what to publish. These are pure decisions: nothing here reads a file or knows Prefect."""
