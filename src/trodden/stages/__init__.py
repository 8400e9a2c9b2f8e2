"""The work of each stage: read a unit's inputs from the store, decide, write the result. Nothing here knows Prefect."""
