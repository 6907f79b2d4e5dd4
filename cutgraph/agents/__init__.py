"""The twelve agents, one file each. Every one has a schema, a local way to fill it, and a prompt."""
