"""The workbench: a local page, and the WebSocket protocol that it and other front ends speak."""
