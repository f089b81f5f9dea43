"""The frame of a page that needs no other file."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from html import escape

from pairlens.pages.card import asset


def document(title: str, body: str, script: str = "") -> str:
    """The browser is told to load nothing, and to run no script but this one."""
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)} – pairlens</title>\n"
        f"<style>{asset('page.css')}{asset('card.css')}</style></head>\n"
        f'<body class="pairlens"><h1>{escape(title)}</h1>\n{body}\n'
        f"<script>{script}</script></body></html>\n"
    )
