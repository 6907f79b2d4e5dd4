"""SigLIP 2: pictures and texts, English or Chinese, as unit vectors in one space."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from PIL import Image

from cutgraph.settings import usable_cores
from cutgraph.stop import WorkerPool, raise_if_stopped

if TYPE_CHECKING:
    from cutgraph.perception.siglip_towers import Feed, Tower

MODEL_KEY = "siglip2-base-1"
"""Changes whenever the vectors would, so that stored ones can be keyed by it."""

DIMENSIONS = 768
_PATCH_PX = 16
_FULL_SIDE = 14  # patches
_FAST_GRID = (9, 12)  # patches along the short and the long side
_TEXT_TOKENS = 64
_LONGEST_TEXT = 2000  # characters, well past what 64 tokens hold

Item = TypeVar("Item")
Result = TypeVar("Result")


class View(NamedTuple):
    """One picture seen closely. The grid of patches covers the whole picture, whatever its shape."""

    vector: np.ndarray
    patches: np.ndarray
    """(rows, columns, 768) unit vectors, in the same space as `vector` and as texts."""
    attention: np.ndarray
    """(heads, rows, columns): how much of each patch went into `vector`."""


class ImageTextModel:
    """Thread-safe. Each tower loads on first use. Every input runs alone, so its vector never depends on the others."""

    def __init__(self, models_dir: Path | None = None) -> None:
        self._models_dir = models_dir
        self._image_tower = _once(self._load_image_tower)
        self._text_tower = _once(self._load_text_tower)
        self._text_feeder = _once(self._load_text_feeder)
        self._text_vector = lru_cache(maxsize=4096)(self._embed_text)

    def embed_images(self, images: Iterable[np.ndarray], *, fast: bool = False) -> np.ndarray:
        """(n, 768) for RGB pictures of any size. `fast` looks at 108 patches instead of 196."""

        def embed(image: np.ndarray) -> np.ndarray:
            feed = _image_feed(image, _fast_grid(image) if fast else (_FULL_SIDE, _FULL_SIDE), with_patches=False)
            return self._image_tower().run(feed)[0][0]

        return _as_rows(_side_by_side(embed, list(images)))

    def embed_texts(self, texts: Iterable[str]) -> np.ndarray:
        """(n, 768). Case is ignored, and so is whatever follows the first 63 tokens."""
        plain = [" ".join(text[:_LONGEST_TEXT].lower().split()) for text in texts]
        distinct = list(dict.fromkeys(plain))
        vectors = dict(zip(distinct, _side_by_side(self._text_vector, distinct), strict=True))
        return _as_rows([vectors[text] for text in plain])

    def view(self, images: Iterable[np.ndarray]) -> list[View]:
        """What `embed_images` gives, and a vector for each patch too, for about a tenth more work."""
        grid = (_FULL_SIDE, _FULL_SIDE)

        def look(image: np.ndarray) -> View:
            vectors, attention = self._image_tower().run(_image_feed(image, grid, with_patches=True))
            return View(vectors[0], vectors[1:].reshape(*grid, DIMENSIONS), attention.reshape(-1, *grid))

        return _side_by_side(look, list(images))

    def _embed_text(self, text: str) -> np.ndarray:
        return self._text_tower().run(self._text_feeder()(text))[0][0]

    def _load_image_tower(self) -> "Tower":
        from cutgraph.perception.siglip_towers import Tower

        return Tower("image", self._models_dir, _image_probes)

    def _load_text_tower(self) -> "Tower":
        from cutgraph.perception.siglip_towers import Tower

        feed = self._text_feeder()
        return Tower("text", self._models_dir, lambda: [feed("a dog runs along a beach"), feed("夜晚的城市")])

    def _load_text_feeder(self) -> Callable[[str], "Feed"]:
        from sentencepiece import SentencePieceProcessor

        from cutgraph.perception.siglip_towers import vocabulary_folder

        folder = vocabulary_folder(self._models_dir)
        tokenizer = SentencePieceProcessor(str(folder / "tokenizer.model"))
        table = np.load(folder / "tokens.npy", mmap_mode="r")

        def feed(text: str) -> "Feed":
            ids = [*tokenizer.encode(text.encode(errors="replace"))[: _TEXT_TOKENS - 1], tokenizer.eos_id()]
            ids += [tokenizer.pad_id()] * (_TEXT_TOKENS - len(ids))
            return {"tokens": np.array(table[ids], dtype=np.float32)[None]}

        return feed


_models: dict[Path | None, ImageTextModel] = {}


def image_text_model(models_dir: Path | None = None) -> ImageTextModel:
    """The one model of this process."""
    return _models.get(models_dir) or _models.setdefault(models_dir, ImageTextModel(models_dir))


def _once(load: Callable[[], Result]) -> Callable[[], Result]:
    lock, remembered = threading.Lock(), cache(load)

    def loaded() -> Result:
        with lock:
            return remembered()

    return loaded


def _side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    def step(item: Item) -> Result:
        raise_if_stopped()
        return work(item)

    if len(items) <= 1:
        return [step(item) for item in items]
    with WorkerPool(usable_cores()) as pool:
        return list(pool.map(step, items))


def _as_rows(vectors: list[np.ndarray]) -> np.ndarray:
    return np.array(vectors, dtype=np.float32).reshape(-1, DIMENSIONS)


def _fast_grid(image: np.ndarray) -> tuple[int, int]:
    height, width = image.shape[:2]
    return _FAST_GRID if width >= height else _FAST_GRID[::-1]


def _image_feed(image: np.ndarray, grid: tuple[int, int], *, with_patches: bool) -> "Feed":
    """A smaller grid takes the nearest rows of the position table, which the model knows better than blends of them."""
    rows, columns = grid
    resized = Image.fromarray(image).resize((columns * _PATCH_PX, rows * _PATCH_PX), Image.Resampling.BILINEAR)
    patches = np.asarray(resized).reshape(rows, _PATCH_PX, columns, -1).swapaxes(1, 2).reshape(1, rows * columns, -1)
    down, across = (np.linspace(0, _FULL_SIDE - 1, count).round().astype(np.int64) for count in grid)
    return {
        "pixels": patches.astype(np.float32) / 127.5 - 1,
        "places": (down[:, None] * _FULL_SIDE + across).ravel(),
        "patches_wanted": np.array([rows * columns if with_patches else 0], dtype=np.int64),
    }


def _image_probes() -> list["Feed"]:
    size = (224, 224)
    fractal = Image.effect_mandelbrot(size, (-2, -1.3, 0.7, 1.3), 40)
    tinted = Image.merge("RGB", [fractal, Image.linear_gradient("L").resize(size), fractal.rotate(90)])
    pictures = [np.asarray(tinted), np.asarray(fractal.convert("RGB"))]
    return [_image_feed(picture, (_FULL_SIDE, _FULL_SIDE), with_patches=False) for picture in pictures]
