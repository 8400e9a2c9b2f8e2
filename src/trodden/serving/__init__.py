"""The memory in use: search, prompts and runs for agents; procedures and the report for people."""
