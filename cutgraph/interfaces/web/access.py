"""Which files a front end may name: those in the allowed folders and the store, and one conversation's own."""

import os
from functools import cached_property
from pathlib import Path

from cutgraph.agents.instruction import names_a_photo
from cutgraph.errors import InputError
from cutgraph.graph.conversation.access import allowed_footage
from cutgraph.graph.conversation.attachments import Attachments
from cutgraph.graph.prepare import PATH_FIELDS
from cutgraph.request import EditRequest
from cutgraph.retrieval.assets import Asset, load_asset
from cutgraph.retrieval.edits import Plan, is_edit_id, load_edit, relocated, source_named
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from cutgraph.timeline import Edit, ShotPlan


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111  (Path.expanduser raises on "~name")


class Access:
    """Every method gives back what it was given, with links resolved, or raises InputError."""

    def __init__(self, settings: Settings, conversation: str | None = None) -> None:
        self.settings, self.store = settings, Store(settings.home)
        self.allowed = [_real(folder) for folder in settings.allowed_folders]
        self.conversation = conversation
        self._own = [_real(self.attachments.folder)] if conversation else []
        self._private = _real(self.store.conversations_dir)

    @property
    def attachments(self) -> Attachments:
        if not self.conversation:
            raise InputError("Name a `conversation` beside the message's `type`.")
        return Attachments(self.settings.home, self.conversation)

    @cached_property
    def folders(self) -> list[Path]:
        store = self.store
        shared = (store.uploads_dir, store.montages_dir, store.generated_dir, store.edits_dir, store.runs_dir)
        return [*self.allowed, *map(_real, shared), *self._own]

    def permits(self, named: str | Path) -> bool:
        if "\0" in str(named) or not os.path.isabs(os.path.expanduser(named)):  # noqa: PTH111, PTH117
            return False
        path = _real(named)
        # An allowed folder may hold the whole store, and with it everyone's attachments.
        return any(map(path.is_relative_to, self._own if path.is_relative_to(self._private) else self.folders))

    def path(self, named: str | Path) -> Path:
        """It need not exist, and the refusal does not tell whether it does."""
        if not self.permits(named):
            raise InputError(f"{named}: not a full path in an allowed folder; allow one with `cutgraph ui --allow`.")
        return _real(named)

    def footage(self, named: str | Path) -> list[Path]:
        path = self.path(named)
        return allowed_footage(path, self.folders, [] if path.is_relative_to(self._private) else [self._private])

    def asset(self, asset_hash: str) -> Asset:
        asset = load_asset(self.store, asset_hash)
        for file in filter(None, [*asset.videos, asset.song]):
            self.path(file.path)
        return asset

    def edit(self, id_or_path: str) -> Edit:
        is_stored = is_edit_id(self.store, id_or_path)
        return self.plan(load_edit(self.store, id_or_path if is_stored else self.path(id_or_path)))

    def plan(self, plan: Plan) -> Plan:
        """Checked as written, and again with its files where the store finds them now."""
        self._check_files_of(plan)
        moved = relocated(self.store, plan)
        if moved != plan:
            self._check_files_of(moved)
        return moved

    def _check_files_of(self, plan: ShotPlan) -> None:
        photo = plan.brief.protagonist.photo if plan.brief.protagonist else None
        shown = [source_named(plan, source) for source in {clip.source for clip in plan.clips} - set(plan.paths)]
        for named in filter(None, [*plan.paths, *shown, plan.canvas.font, photo]):
            if self.path(named).is_dir():
                raise InputError(f"{named}: a plan names files, not folders.")

    def request(self, request: EditRequest) -> EditRequest:
        fields = [*PATH_FIELDS, *(["protagonist"] if names_a_photo(request.protagonist or "") else [])]
        paths = {field: str(self.path(named)) for field in fields if (named := getattr(request, field))}
        for source in filter(None, [*(pin.source for pin in request.pin), *(ban.source for ban in request.ban)]):
            self.path(source)
        if request.from_asset:
            self.asset(request.from_asset)
        if request.from_plan:
            self.plan(ShotPlan.load(Path(paths["from_plan"])))
        if request.from_edit:
            self.edit(request.from_edit)
        videos = [str(path) for named in request.videos for path in self.footage(named)]
        return request.model_copy(update={**paths, "videos": videos})
