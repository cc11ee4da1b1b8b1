"""The browser pages, which the API function serves."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from string import Template

from paperlane.models.jobs import KINDS
from paperlane.web import bundles

_SHELL = Path(__file__).with_name("page.html")
_DIGEST_LENGTH = 12
_KEEP_FOR_EVER = {"Cache-Control": "public, max-age=31536000, immutable"}


@dataclass(frozen=True)
class Page:
    """An answer to a browser."""

    media_type: str
    body: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class _Entry:
    """What one page is made of."""

    title: str
    script: str
    styles: tuple[str, ...]

    @property
    def asset_prefix(self) -> str:
        return f"/assets/{PurePosixPath(self.script).parent}-"


_ENTRIES = {
    "/": _Entry("Paperlane", "console/main.js", ("console", "documents", "application", "forms", "packets")),
    "/review": _Entry("Review documents", "review/main.js", ("documents",)),
    "/sign": _Entry("Review and sign", "sign/main.js", ("guests", "signing")),
    "/upload": _Entry("Send your documents", "upload/main.js", ("guests",)),
    "/reference": _Entry("API reference · Paperlane", "reference/main.js", ("reference",)),
}


def find_page(path: str, bucket_origin: str) -> Page | None:
    """`bucket_origin` is where presigned URLs point."""
    headers = _security_headers(bucket_origin)
    if entry := _ENTRIES.get(path):
        return Page("text/html; charset=utf-8", _html(entry), headers)
    for entry in _ENTRIES.values():
        if path.startswith(entry.asset_prefix) and (asset := _assets(entry).get(path)):
            return Page(asset.media_type, asset.body, headers | _KEEP_FOR_EVER)
    return None


def _security_headers(bucket_origin: str) -> dict[str, str]:
    policy = (
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        f"img-src 'self' blob: data: {bucket_origin}",
        f"connect-src 'self' {bucket_origin}",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    )
    return {
        "Content-Security-Policy": "; ".join(policy),
        "Referrer-Policy": "no-referrer",
        "Cross-Origin-Opener-Policy": "same-origin",
    }


@cache
def _assets(entry: _Entry) -> dict[str, Page]:
    """A page's script and then its stylesheet, by paths that hold their digests. No request reaches the file system."""
    script = Page("text/javascript; charset=utf-8", bundles.script(entry.script), {})
    styles = Page("text/css; charset=utf-8", bundles.stylesheet(("base", "controls", *entry.styles)), {})
    return {_asset_path(entry, script, ".js"): script, _asset_path(entry, styles, ".css"): styles}


def _asset_path(entry: _Entry, asset: Page, suffix: str) -> str:
    digest = hashlib.sha256(asset.body.encode()).hexdigest()
    return f"{entry.asset_prefix}{digest[:_DIGEST_LENGTH]}{suffix}"


@cache
def _html(entry: _Entry) -> str:
    script, styles = _assets(entry)
    shell = Template(_SHELL.read_text("utf-8"))
    icon = bundles.picture_url("icon.svg")
    return shell.substitute(title=entry.title, script=script, styles=styles, icon=icon, kinds=" ".join(KINDS))
