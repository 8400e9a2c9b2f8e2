"""The seven stages, as thin Prefect tasks."""
