"""The library's tools as an MCP server: on stdio, or on the port given."""

import sys

from mcp.server.mcpserver import MCPServer

from tests.serving.made import Desk

if __name__ == "__main__":
    server = MCPServer("desk")
    for tool in Desk().tools.values():
        server.add_tool(tool)
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
