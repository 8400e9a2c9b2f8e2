"""The seven stages as Prefect tasks. Each takes a job of references; `trodden.stages` does the work."""
