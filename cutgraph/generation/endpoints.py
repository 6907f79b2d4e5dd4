"""Which video model is used, at which address and with which key. A key goes only where it was set up to go."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import SecretStr

from cutgraph.errors import ModelError
from cutgraph.generation.families import is_seedance
from cutgraph.remote import checked_address
from cutgraph.settings import Endpoint, Settings

KNOWN_ENDING = re.compile(r"/(compatible-mode/v1|api/v1|api/v3)$")


@dataclass(frozen=True)
class Vendor:
    origin: str
    api_path: str
    key_variable: str
    address_variable: str
    own_origins: str
    """The hosts that the vendor itself runs, as a pattern. Customers can rent other names under the same domains."""

    def api_root(self, base_url: str | None) -> str:
        """One spelling for each address, whether it was given bare or as the vendor's chat address."""
        address = checked_address(base_url or os.environ.get(self.address_variable) or self.origin)
        bare, endings = KNOWN_ENDING.subn("", address)
        return bare + self.api_path if endings or not urlsplit(bare).path else address

    def key_for(self, api_root: str) -> SecretStr | None:
        """The key in the vendor's customary variable, if that is meant for this address."""
        if os.environ.get(self.address_variable):
            is_meant = api_root == self.api_root(None)
        else:
            is_meant = bool(re.fullmatch(self.own_origins + self.api_path, api_root))
        key = os.environ.get(self.key_variable)
        return SecretStr(key) if key and is_meant else None


DASHSCOPE = Vendor(
    "https://dashscope.aliyuncs.com",
    "/api/v1",
    "DASHSCOPE_API_KEY",
    "DASHSCOPE_BASE_URL",
    r"https://(dashscope(-intl|-us)?|cn-hongkong\.dashscope|[\w-]+\.[\w-]+\.maas)\.aliyuncs\.com",
)
ARK = Vendor(
    "https://ark.cn-beijing.volces.com",
    "/api/v3",
    "ARK_API_KEY",
    "ARK_BASE_URL",
    r"https://ark\.(cn-beijing\.volces|(ap-southeast|eu-west)\.bytepluses)\.com",
)


def vendor_of(model: str) -> Vendor:
    return ARK if is_seedance(model) else DASHSCOPE


def resolve_endpoint(chosen: Endpoint | None, settings: Settings) -> Endpoint:
    """Complete a conversation's choice from `settings.generation`, and then from the vendor's own variables."""
    chosen, configured = chosen or Endpoint(), settings.generation
    model = chosen.model or configured.model
    if not model:
        raise ModelError("No video model is named: set CUTGRAPH_GENERATION_MODEL, for example to wan2.7-t2v.")
    vendor = vendor_of(model)
    if vendor_of(configured.model or model) is not vendor:
        configured = Endpoint()
    api_root = vendor.api_root(chosen.base_url or configured.base_url)
    configured_key = configured.api_key if api_root == vendor.api_root(configured.base_url) else None
    key = chosen.api_key or configured_key or vendor.key_for(api_root)
    if not key:
        raise ModelError(
            f"No key is set for {api_root}: give one with the address, as CUTGRAPH_GENERATION_API_KEY, "
            f"or set {vendor.key_variable} for the vendor's own hosts."
        )
    return Endpoint(model=model, base_url=api_root, api_key=key)
