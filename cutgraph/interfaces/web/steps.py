"""The protocol's long requests, each turned into one run of the graph."""

from pathlib import Path
from typing import Any

import xxhash
from pydantic import ValidationError
from pydantic.alias_generators import to_camel, to_snake

from cutgraph.documents import first_problem
from cutgraph.errors import InputError
from cutgraph.events import EventSink
from cutgraph.graph.runner import AskUser, run
from cutgraph.interfaces.jobs import Work
from cutgraph.interfaces.web import payloads
from cutgraph.interfaces.web.access import Access
from cutgraph.interfaces.web.payloads import Json, Step
from cutgraph.remote import OPENAI_URL
from cutgraph.request import EditRequest
from cutgraph.settings import Endpoint, Settings
from cutgraph.stop import StopToken
from cutgraph.timeline import Edit, ShotPlan

REQUEST_FIELDS = {
    "video_path": "videos",
    "audio_path": "audio",
    "output_path": "output",
    "asset_hash": "from_asset",
    "edit_id": "from_edit",
    "shot_plan": "from_plan",
    "shot_point": "from_edit",
    **{name: name for name in ("instruction", "replace", "pin", "ban")},
}
LAST_PHASES = {payloads.Deconstruct: "deconstruct", payloads.Plan: "plan", payloads.Assemble: "review"}
DOCUMENTS: dict[str, type[ShotPlan]] = {"shot_plan": ShotPlan, "shot_point": Edit}


def graph_work(access: Access, step: Step) -> Work:
    """A malformed request is refused here, at once. Its files are checked in the job, since that may take a while."""
    request, settings = _request_of(access, step), settings_for(access.settings, step)

    def work(on_event: EventSink, stop: StopToken, ask_user: AskUser) -> Json:
        permitted = access.request(request)
        result = run(permitted, settings, on_event=on_event, stop=stop, ask_user=ask_user, parallel=step.parallel)
        return _reply(result, step)

    return work


def _request_of(access: Access, step: Step) -> EditRequest:
    given = step.model_dump(exclude_unset=True, exclude_none=True)
    for name in given.keys() & DOCUMENTS.keys():
        if isinstance(given[name], dict):
            given[name] = _saved(access, name, given[name])
    fields = {to_snake(name): value for name, value in step.options.items() if value is not None}
    fields |= given.get("audio_mix", {})
    fields |= {field: given[name] for name, field in REQUEST_FIELDS.items() if name in given}
    return EditRequest.checked(fields | {"until": LAST_PHASES.get(type(step), "render")})


def _saved(access: Access, name: str, fields: Json) -> Path:
    """The graph reads plans from files."""
    try:
        document = DOCUMENTS[name].model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{to_camel(name)}: {first_problem(error)}.") from error
    digest = xxhash.xxh3_64_hexdigest(document.model_dump_json().encode())
    return document.save(access.store.runs_dir / f"submitted-{digest}.json")


def _reply(result: dict[str, Any], step: Step) -> Json:
    reply = {
        "hash": result["asset_hash"],
        "editId": result["edit_id"],
        "outputPath": result["output"],
        "storyboardPath": result["storyboard"],
        "shotPlanPath": result["shot_plan"],
        "shotPointPath": result["shot_point"],
        "usage": result["usage"],
        "warnings": result["warnings"],
    }
    if isinstance(step, payloads.Plan):
        reply["shotPlan"] = ShotPlan.load(Path(result["shot_plan"])).model_dump(mode="json")
    if isinstance(step, payloads.Assemble):
        reply["shotPoint"] = Edit.load(Path(result["shot_point"])).model_dump(mode="json")
    return reply


def settings_for(configured: Settings, step: Step) -> Settings:
    """The models that a request names. A key stays with the address that it was configured for."""
    changes: Json = {"model": step.model} if step.model else {}
    for category, choice in step.models.items():
        changes[category] = Endpoint(**choice.model_dump()).filled_from(getattr(configured, category))
    watcher: Endpoint = changes.get("video_vlm", configured.video_vlm)
    if watcher.api_key and not watcher.base_url:  # It would follow the vision model to a new address.
        address = configured.vision.base_url or configured.base_url or OPENAI_URL
        changes["video_vlm"] = watcher.model_copy(update={"base_url": address})
    return configured.model_copy(update=changes)
