"""Offering a memory's file to MCP clients. It needs the extra `mcp`."""
