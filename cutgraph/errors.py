"""The exceptions that cutgraph raises on purpose. Each message is one line that names the cause."""


class CutgraphError(RuntimeError):
    """The root of them all. A RuntimeError, because the LangGraph server hides the text of most other types."""


class InputError(CutgraphError):
    """A file or a value from the user cannot be used."""


class ModelError(CutgraphError):
    """A model cannot be loaded or reached, and trying again will not help."""


class ReviewError(CutgraphError):
    """The quality gate, or the person reviewing, ended the edit."""


class StoppedError(CutgraphError):
    """The run's stop token was set."""
