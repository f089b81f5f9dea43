"""Reaching a server on this machine directly, while the user's proxies stay in force."""

from __future__ import annotations

import os
from urllib.request import getproxies

from pairlens.errors import PairlensError


def loopback_exempt() -> dict[str, str]:
    """The environment variables that add loopback to the hosts which need no proxy."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt.strip() == "*":
        return {}
    _check_usable()
    # Any proxy variable hides the system settings of macOS and Windows, so those are copied.
    added = {f"{scheme}_proxy": url for scheme, url in proxies.items()}
    for name in ("NO_PROXY", "no_proxy"):
        own = os.environ.get(name) or exempt
        added[name] = f"{own},127.0.0.1,localhost".lstrip(",")
    return added


def _check_usable() -> None:
    """Prefect's HTTP client sets up every proxy, even one that it will not use."""
    import httpx

    try:
        httpx.Client().close()
    except (ImportError, ValueError) as error:
        raise PairlensError(
            f"The proxy settings cannot be used ({error}). ALL_PROXY, HTTP_PROXY and HTTPS_PROXY "
            "take http://, https:// or socks5:// addresses."
        ) from error
