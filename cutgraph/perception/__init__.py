"""Local models and measures: what a picture shows, how good it is, what is said and how the music goes."""
