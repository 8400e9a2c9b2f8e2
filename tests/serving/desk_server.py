"""The library's tools as an MCP server."""

from mcp.server.mcpserver import MCPServer

from tests.serving.made import Desk

if __name__ == "__main__":
    server = MCPServer("desk")
    for tool in Desk().tools.values():
        server.add_tool(tool)
    server.run()
