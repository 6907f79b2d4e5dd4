"""The store of cached analysis, and the scene index that finds shots by meaning."""
