"""Making an asset's footage searchable."""

from cutgraph.events import OnProgress, ignore_progress
from cutgraph.retrieval.assets import Asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings


def index_footage(store: Store, asset: Asset, settings: Settings, on_progress: OnProgress = ignore_progress) -> None:
    """Analyse the files that the store does not know yet, and give a Chroma server their vectors if one is named."""
    footage = open_footage(store, asset, settings, on_progress)
    if settings.chroma_url:
        footage.scene_index.filled()
    on_progress(1.0)
