"""Rendering an edit: cached pieces of picture and one cached soundtrack, joined without re-encoding."""

from concurrent.futures import as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cutgraph.documents import atomic_path
from cutgraph.events import OnProgress, ignore_progress
from cutgraph.render.cache import cached_files
from cutgraph.render.join import join
from cutgraph.render.mix import sound_recipe
from cutgraph.render.piece import write_piece
from cutgraph.render.recipes import piece_recipes
from cutgraph.render.soundtrack import Levels, write_soundtrack
from cutgraph.render.sources import check_files
from cutgraph.render.storyboard import write_storyboard
from cutgraph.render.subtitles import plan_captions
from cutgraph.settings import usable_cores
from cutgraph.stop import WorkerPool
from cutgraph.timeline import Edit


@dataclass(frozen=True)
class Rendered:
    storyboard: Path
    warnings: list[str]


def render_montage(
    edit: Edit,
    output: Path,
    *,
    pieces_dir: Path,
    preview: bool = False,
    concurrency: int,
    on_progress: OnProgress = ignore_progress,
) -> Rendered:
    """Write the montage to `output`, whole or not at all, and its storyboard beside it."""
    storyboard = output.with_suffix(".storyboard.jpg")
    check_files(edit, output, storyboard)
    captions, warnings = plan_captions(edit)
    recipes, sound = piece_recipes(edit, captions, preview=preview), sound_recipe(edit)

    pool = WorkerPool(min(concurrency, usable_cores()))
    try:
        sound_job = pool.submit(cached_files, pieces_dir, sound, [".m4a", ".levels"], partial(write_soundtrack, sound))
        # Longest first, so that no core is left alone with a long piece at the end.
        longest_first = sorted(enumerate(recipes), key=lambda numbered: -numbered[1].frame_count)
        jobs = {
            position: pool.submit(cached_files, pieces_dir, recipe, [".mp4", ".jpg"], partial(write_piece, recipe))
            for position, recipe in longest_first
        }
        for done, job in enumerate(as_completed([sound_job, *jobs.values()]), 1):
            job.result()
            on_progress(done / (len(jobs) + 2))
    finally:
        pool.shutdown(cancel_futures=True)

    soundtrack, levels = sound_job.result()
    pieces, tiles = zip(*(jobs[position].result() for position in range(len(recipes))), strict=True)
    with atomic_path(output) as scratch:
        join(list(pieces), soundtrack, edit.canvas.frame_rate, scratch)
        write_storyboard(edit.clips, list(tiles), storyboard)
    on_progress(1.0)
    return Rendered(storyboard, warnings + Levels.load(levels).warnings)
