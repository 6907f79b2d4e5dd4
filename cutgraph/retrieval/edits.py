"""Saved edits: one folder each, with the plan and the record. Pruning never touches them."""

import re
from pathlib import Path
from typing import Any, TypeVar

from cutgraph.errors import InputError
from cutgraph.paths import local_path
from cutgraph.retrieval.store import Store
from cutgraph.timeline import Edit, ShotPlan

Plan = TypeVar("Plan", bound=ShotPlan)


def plan_path(store: Store, edit_id: str) -> Path:
    return store.edits_dir / edit_id / "shot_plan.json"


def edit_path(store: Store, edit_id: str) -> Path:
    return store.edits_dir / edit_id / "shot_point.json"


def is_edit_id(store: Store, text: str) -> bool:
    return bool(re.fullmatch(r"[\w-]{1,64}", text)) and edit_path(store, text).is_file()


def load_edit(store: Store, id_or_path: str | Path) -> Edit:
    if is_edit_id(store, str(id_or_path)):
        return Edit.load(edit_path(store, str(id_or_path)))
    path = local_path(id_or_path)
    if not path.exists():
        raise InputError(f"{id_or_path}: no such edit id or file.")
    return Edit.load(path)


def list_edits(store: Store) -> list[Edit]:
    """Newest first."""
    edits = [Edit.load(path) for path in store.edits_dir.glob("*/shot_point.json")]
    return sorted(edits, key=lambda edit: edit.created_at, reverse=True)


def relocated(store: Store, plan: Plan) -> Plan:
    """A copy that names its files where they are now. A file that it uses and that is gone or changed is an error."""
    in_use = {plan.song.path, *(clip.source for clip in plan.clips)}
    places = {}
    for path, content_hash in [
        (plan.song.path, plan.song.hash),
        *((source.path, source.hash) for source in plan.sources),
    ]:
        try:
            places[path] = str(store.locate(content_hash, Path(path)))
        except InputError:
            if path in in_use:
                raise

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [moved(item) for item in value]
        return places.get(value, value) if isinstance(value, str) else value

    return type(plan).model_validate(moved(plan.model_dump()))


def source_named(plan: ShotPlan, name: str) -> str:
    """The full path of a file that a person named by a path or, if it is in the plan, by its name alone."""
    path = local_path(name)
    known = [source.path for source in plan.sources]
    same = [other for other in known if Path(other).resolve() == path.resolve()]
    matches = same or ([] if path.exists() else [other for other in known if Path(other).name == name])
    if len(matches) > 1 and not same:
        raise InputError(f"{name}: several of the edit's files have this name; give the whole path.")
    return matches[0] if matches else str(path)
