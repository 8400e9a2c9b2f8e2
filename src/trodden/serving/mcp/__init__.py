"""The memory as an MCP server."""
