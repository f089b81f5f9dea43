"""The HTTP service: `verify` and `compare`, with their models loaded once.

FastAPI reads the annotations at run time, so they are not postponed.
"""

import hmac
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import accumulate
from threading import Event
from typing import Any, Literal, TypeVar

from anyio import CapacityLimiter, create_task_group, move_on_after, to_thread
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import Message

from pairlens import api
from pairlens.cancelling import Cancelled, run_cancellable
from pairlens.checking.second_opinion.client import Judge, NoReply
from pairlens.checking.second_opinion.overrule import overruled
from pairlens.cores import cores
from pairlens.errors import InputError
from pairlens.jobs.runner import model_for
from pairlens.jobs.second_opinion import prompt_of
from pairlens.models.folder import Model, find_model
from pairlens.options import Serving, Verifying, WithModel
from pairlens.recipes import CHECK, recipe_of
from pairlens.report.terminal import say
from pairlens.result import CheckResult
from pairlens.stages.verdict import threshold_of
from pairlens.storage.workspace import Workspace

MOST_BYTES, MOST_DEPTH, MOST_REQUESTS = 2_000_000, 32, 64
UPLOAD_SECONDS = 20
# Bodies of more bytes than this have workers of their own, so that they cannot occupy them all.
_LARGE, _LARGE_WORKERS = 10_000, 2
_JSON = re.compile(r"application/([^;]+\+)?json\s*(;|$)", re.IGNORECASE)
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_WARM_UP = "The shop opens early.", "The shop opens at seven."

T = TypeVar("T")


class Body(BaseModel):
    """It has no field for a model or a workspace, so a request cannot name a path."""

    model_config = ConfigDict(extra="forbid", strict=True)
    question: str | None = None
    raw_text: bool = False


class Compare(Body):
    a: str | None
    b: str | list[str] | None


class Verify(Body):
    answer: str | None = None
    source: str | dict[str, Any] | list[str | dict[str, Any]] | None = None
    reference: str | list[str] | None = None
    points: str | list[str] | None = None
    messages: list[dict[str, Any]] | dict[str, Any] | None = None
    threshold: float | None = Field(None, ge=0, le=1)
    refusal: Literal["pass", "fail"] = "fail"
    turns: Literal["last", "all"] = "last"


def _depth(body: bytes) -> int:
    brackets = re.findall(rb"[][{}]", _STRING.sub(b"", body))
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0)


async def _bounded(request: Request) -> Request:
    """The request with its body read, unless that is too large, too slow, too deep or no JSON."""
    too_large = HTTPException(413, f"The body has more than {MOST_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    with move_on_after(UPLOAD_SECONDS) as upload:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                raise too_large
    if upload.cancelled_caught:
        why = f"The body did not arrive within {UPLOAD_SECONDS} seconds."
        raise HTTPException(408, why, {"Connection": "close"})
    # Any web page can make a browser post the other types to loopback.
    if not _JSON.match(request.headers.get("content-type", "")):
        why = (
            "Send the header Content-Type: application/json. With curl, use --json in place of -d."
        )
        raise HTTPException(422, why)
    if _depth(bytes(body)) > MOST_DEPTH:
        raise HTTPException(422, f"The body is nested more than {MOST_DEPTH} levels deep.")
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return Request(request.scope, receive)


async def _while_connected(request: Request, work: Callable[[Event], Awaitable[T]]) -> T:
    """If the client hangs up, the work is cancelled, and its event set for any thread to see."""
    hung_up = Event()

    async def watch() -> None:
        await request.receive()  # After the body, the only message is that the client has gone.
        hung_up.set()
        group.cancel_scope.cancel()

    failure: Exception = ClientDisconnect()
    async with create_task_group() as group:
        group.start_soon(watch)
        try:
            with suppress(Cancelled):
                return await work(hung_up)
        except Exception as error:  # The task group would wrap it in an ExceptionGroup.
            failure = error
        finally:
            group.cancel_scope.cancel()
    raise failure


def _guarded(token: str | None) -> type[APIRoute]:
    """Routes that look at the token, the queue and the body's size before any other work."""
    places = CapacityLimiter(MOST_REQUESTS)

    class Guarded(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Any]:
            handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                scheme, _, given = request.headers.get("authorization", "").partition(" ")
                is_right = hmac.compare_digest(given.encode("latin-1"), (token or "").encode())
                if token and not (is_right and scheme.lower() == "bearer"):
                    why = "Give the service's PAIRLENS_TOKEN as a bearer token."
                    raise HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
                bounded = await _bounded(request)
                if not places.available_tokens:
                    raise HTTPException(503, "The queue is full.", {"Retry-After": "1"})
                async with AsyncExitStack() as place:
                    await place.enter_async_context(places)
                    bounded.state.leave_queue = place.aclose
                    return await handle(bounded)

            return guarded

    return Guarded


def _wrong_body(_: Request, error: Exception) -> Response:
    """Names the causes, and repeats none of the texts."""
    causes = [str(error)]
    if isinstance(error, RequestValidationError):
        causes = [f"{'.'.join(map(str, own['loc']))}: {own['msg']}." for own in error.errors()]
    return JSONResponse({"detail": " ".join(causes[:5]).encode(errors="replace").decode()}, 422)


async def _second_opinion(
    result: CheckResult, judge: Judge, model: Model, waiting: CapacityLimiter
) -> CheckResult:
    """The wait takes no thread. If the judge fails, the answer stays unsure."""
    try:
        if not waiting.available_tokens:
            raise NoReply(f"{MOST_REQUESTS} requests wait for it already")
        async with waiting:
            reply = await judge.ask(await to_thread.run_sync(prompt_of, result._row, model))
    except NoReply as error:
        say(f"The judge failed. An answer stays unsure: {error}.")
        return result
    row = await to_thread.run_sync(overruled, result._row, reply, judge.name, threshold_of(model))
    return CheckResult.from_row(row)


def create_app(options: Serving, token: str | None, host: str) -> FastAPI:
    """Loads the models. That of the options serves the endpoint which it fits."""
    workspace = Workspace.locate(options.workspace)
    model = find_model(options.model, workspace.models)
    checks, scores = recipe_of(model.following("check")) is CHECK, recipe_of(model) is not CHECK
    own = vars(WithModel.among(vars(options)))
    verify = partial(api.verify, **own | {"model": options.model if checks else "check"})
    compare = partial(api.compare, **own | {"model": options.model if scores else "fast"})
    judge = Judge(options.judge, str(options.judge_model)) if options.judge else None
    verify(_WARM_UP[0], source=_WARM_UP[1], question="When?")
    compare(*_WARM_UP)
    app = FastAPI(title="pairlens", docs_url=None, redoc_url=None)
    posts = APIRouter(route_class=_guarded(token))
    small, large = CapacityLimiter(max(cores(), 2)), CapacityLimiter(_LARGE_WORKERS)

    waiting = CapacityLimiter(MOST_REQUESTS)

    async def computed(function: Callable[..., T], body: Body, request: Request) -> T:
        workers = large if len(await request.body()) > _LARGE else small
        work = partial(function, **vars(body))

        def gives_way() -> bool:
            return workers is large and small.borrowed_tokens > 0

        async def in_thread(hung_up: Event) -> T:
            return await to_thread.run_sync(
                run_cancellable, work, hung_up, gives_way, limiter=workers
            )

        return await _while_connected(request, in_thread)

    @posts.post("/verify")
    async def post_verify(body: Verify, request: Request) -> Response:
        """Checks one answer. The reply is what `pairlens verify --json` prints."""
        result = await computed(verify, body, request)
        if judge and result._row["unsure"]:
            await request.state.leave_queue()
            checker = model_for(Verifying.among(verify.keywords | vars(body)))
            asking = partial(_second_opinion, result, judge, checker, waiting)
            result = await _while_connected(request, lambda _: asking())
        return JSONResponse(result.to_dict())

    @posts.post("/compare")
    async def post_compare(body: Compare, request: Request) -> Response:
        """Scores one pair. The reply is what `pairlens compare --json` prints."""
        return JSONResponse((await computed(compare, body, request)).to_dict())

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    app.include_router(posts)
    for kind in (RequestValidationError, InputError):
        app.add_exception_handler(kind, _wrong_body)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))  # Never read.
    if not token:  # A web page can reach loopback under a name of its own.
        hosts = ["127.0.0.1", "localhost", "[::1]", host]
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    return app
