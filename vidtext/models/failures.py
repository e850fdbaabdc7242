"""What to do about a failed request to the hub: how long to wait before trying again, and what to tell the user."""

import os
from typing import Any

from vidtext.core.files import cache_folder

PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")
PAUSES_SECONDS = (0.5, 1, 2, 4)  # after each failure in a row, where the server names no wait
LONGEST_WAIT_SECONDS = 600  # the hub's limits start afresh every five minutes
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def pause_seconds(hub: Any, error: Exception, earlier_failures: int) -> float | None:
    """How long to wait before the next try. None if there should be none."""
    if earlier_failures >= len(PAUSES_SECONDS):
        return None
    if (response := getattr(error, "response", None)) is None:
        # By its name, since the hub's versions use different HTTP clients.
        is_passing = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
        return PAUSES_SECONDS[earlier_failures] if is_passing else None
    asked = _asked_wait_seconds(hub, response) or 0
    is_passing = response.status_code in _PASSING_STATUSES and asked <= LONGEST_WAIT_SECONDS
    return asked + PAUSES_SECONDS[earlier_failures] if is_passing else None


def explanation(hub: Any, error: Exception) -> str:
    """The cause and the cure."""
    try:
        hub.get_session()
    except ImportError:
        return f"the SOCKS proxy in {_proxies()} needs another package: run pip install socksio"
    except ValueError:  # its words would give the proxy's address
        return f"a proxy in {_proxies()} cannot be used: its address must start with http://, https:// or socks5://"
    except OSError as failure:
        return f"the certificates that SSL_CERT_FILE or SSL_CERT_DIR names cannot be read ({failure.strerror})"
    return (
        f"{reason(hub, error)}. Try again, and the download goes on. "
        f"With no network, copy {cache_folder('models')} from a computer that has run `vidtext download`"
    )


def reason(hub: Any, error: BaseException) -> str:
    """The server's status and words where it answered, or else the client's."""
    if (response := getattr(error, "response", None)) is not None:
        said, wait = getattr(error, "server_message", None), _asked_wait_seconds(hub, response)
        notes = [f"{response.status_code} {response.reason_phrase}", said, f"retry after {wait} s" if wait else None]
        return f"the server answered {', '.join(filter(None, notes))}".rstrip(".")
    if type(error).__name__ == "LocalEntryNotFoundError" and error.__cause__:  # the hub's wrapper for any failure
        return reason(hub, error.__cause__)
    route = f" (through the proxy in {_proxies()})" if _proxies() else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".rstrip(".") + route


def _asked_wait_seconds(hub: Any, response: Any) -> int | None:
    """Every answer of the hub has a RateLimit header, so its time counts only when the limit is what was met."""
    if response.status_code == 429 and (limit := hub.utils.parse_ratelimit_headers(response.headers)):
        return limit.reset_in_seconds
    stated = response.headers.get("Retry-After", "")
    return int(stated) if stated.isdecimal() else None


def _proxies() -> str:
    """Only the variables are named, since a proxy's address may hold a password."""
    return ", ".join(sorted(name for name, value in os.environ.items() if value and name.lower() in PROXY_VARIABLES))
