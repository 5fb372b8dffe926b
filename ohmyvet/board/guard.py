"""Keeping other sites in the user's browser from reading the board or posting to it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LONGEST_FORM_BYTES = 300_000

# Any port, so that the board can be reached through an SSH tunnel.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # Under `no-referrer`, browsers blank the Origin of the board's own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def refusal(method: str, headers: Headers) -> tuple[int, str] | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return 403, "The board answers only at 127.0.0.1 or localhost."
    reading = method in ("GET", "HEAD")
    if origin != f"http://{host}" and (origin or not reading):
        return 403, "The board takes requests only from its own pages."
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if from_elsewhere and headers.get("sec-fetch-dest") != "document":
        return 403, "Another site may link to the board, and may not load it."
    length = headers.get("content-length", "")
    if not reading and not (length.isdecimal() and int(length) <= LONGEST_FORM_BYTES):
        return 413, f"A form may hold {LONGEST_FORM_BYTES:,} bytes. Go back, and shorten it."
    return None


def guarded(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = scope["type"] == "http" and refusal(scope["method"], Headers(scope=scope))
        answer = PlainTextResponse(refused[1], refused[0]) if refused else app
        await answer(scope, receive, send_with_headers)

    return serve
