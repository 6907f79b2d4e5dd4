"""The `cutgraph` command. Modules here import the heavy parts only when a command runs."""
