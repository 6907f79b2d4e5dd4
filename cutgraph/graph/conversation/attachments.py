"""A conversation's files. A message carries a reference; only this conversation's folder says what it points to."""

import hashlib
import mimetypes
import re
import uuid
from pathlib import Path
from typing import Any, Literal

from cutgraph.documents import Document, atomic_path
from cutgraph.errors import InputError
from cutgraph.generation.clips import GeneratedClip
from cutgraph.media.probe import probe
from cutgraph.retrieval.store import Store

RefType = Literal["video_ref", "image_ref", "audio_ref", "folder_ref"]
Ref = dict[str, Any]
"""An attachment as a content block of a message."""

REF_TYPES: dict[str, RefType] = {"video": "video_ref", "photo": "image_ref", "audio": "audio_ref"}
ATTACHMENT_ID = re.compile(r"[A-Za-z0-9_-]{1,80}")


class Attachment(Document):
    type: RefType
    id: str
    name: str
    media_type: str
    size_bytes: int | None = None
    duration_s: float | None = None
    path: str | None = None
    """None for a generated clip that could not be downloaded, which has `url` until `expires_at`."""
    url: str | None = None
    expires_at: str | None = None
    edit_id: str | None = None
    """Set on a montage and on its storyboard."""

    @property
    def ref(self) -> Ref:
        return self.model_dump(exclude={"format_version"})


class Attachments:
    def __init__(self, home: Path, conversation_id: str) -> None:
        self.folder = Store(home).conversations_dir / hashlib.sha256(conversation_id.encode()).hexdigest()[:32]

    @property
    def clips_folder(self) -> Path:
        return self.folder / "clips"

    def attach(self, path: Path | str, *, name: str | None = None, edit_id: str | None = None) -> Ref:
        """Let this conversation use a file or a folder where it lies. The caller vouches for the path."""
        path = Path(path).expanduser().resolve()
        known = {"id": uuid.uuid4().hex[:16], "name": name or path.name, "path": str(path), "edit_id": edit_id}
        if path.is_dir():
            return self._keep(type="folder_ref", media_type="inode/directory", **known)
        info = probe(path)
        return self._keep(
            type=REF_TYPES[info.kind],
            media_type=mimetypes.guess_type(path.name)[0] or "application/octet-stream",
            size_bytes=path.stat().st_size,
            duration_s=None if info.kind == "photo" else round(info.duration_s, 3),
            **known,
        )

    def attach_bytes(self, content: bytes, *, media_type: str, name: str | None = None) -> Ref:
        """The name is only shown: the stored file is named after its content."""
        own_suffix = re.search(r"\.[A-Za-z0-9]{1,5}$", name or "")
        suffix = own_suffix[0] if own_suffix else mimetypes.guess_extension(media_type) or ""
        path = self.folder / "uploads" / f"{hashlib.sha256(content).hexdigest()[:16]}{suffix.lower()}"
        if not path.exists():
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
        try:
            return self.attach(path, name=name)
        except InputError as error:
            path.unlink()
            raise InputError(str(error).replace(str(path.resolve()), name or "The attachment")) from error

    def attach_clip(self, clip: GeneratedClip) -> Ref:
        link = {} if clip.path else {"url": clip.url, "expires_at": clip.expires_at}
        return self._keep(
            type="video_ref",
            id=clip.id,
            name=f"{clip.id}.mp4",
            media_type="video/mp4",
            size_bytes=clip.size_bytes,
            duration_s=clip.duration_s,
            path=clip.path and str(clip.path.resolve()),
            **link,
        )

    def get(self, attachment_id: str) -> Attachment:
        if not (ATTACHMENT_ID.fullmatch(attachment_id) and self._record(attachment_id).is_file()):
            raise InputError(f"This conversation has no attachment {attachment_id[:80]!r}.")
        return Attachment.load(self._record(attachment_id))

    def resolve(self, attachment_id: str) -> Path:
        attachment = self.get(attachment_id)
        if not attachment.path:
            raise InputError(f"{attachment.name} has not been downloaded yet.")
        path = Path(attachment.path)
        if not path.exists() or path.resolve() != path:  # A link put in its place could lead anywhere.
            raise InputError(f"{attachment.name} is no longer where it was; attach it again.")
        return path

    def _keep(self, **fields: Any) -> Ref:
        attachment = Attachment(**fields)
        attachment.save(self._record(attachment.id))
        return attachment.ref

    def _record(self, attachment_id: str) -> Path:
        return self.folder / f"{attachment_id}.ref.json"
