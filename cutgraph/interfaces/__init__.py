"""The ways in: command line, web page and MCP server. None of them holds editing logic."""
