"""Requests that were answered with tool calls: their tasks and wordings, and a draft for each procedure."""
