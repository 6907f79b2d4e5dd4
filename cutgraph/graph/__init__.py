"""The LangGraph graphs. `graph` makes a montage; `assistant` does the same from a conversation."""
