"""The driver of the pipeline and its deployments."""
