"""The client through which agents reach chat models, and its account of what they cost."""
