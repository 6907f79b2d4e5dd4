"""The assistant: a manager and two specialists who edit and generate video from a conversation."""
