"""Requests to a server with OpenAI's Chat Completions, and the checks of its replies.

A failure is told in our own words. What the server says may repeat the key, or users' texts.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import anyio

from pairlens.checking.second_opinion.prompt import RESPONSE_FORMAT, Messages, Prompt

KEY = "PAIRLENS_JUDGE_KEY"
# For one try, and for a row with all its tries.
TRY_SECONDS, ROW_SECONDS = 120.0, 300.0
MOST_BYTES = 1_000_000
_CONNECT_SECONDS = 5
_TOO_LONG = re.compile(
    r"context.(length|size|window)|too (long|large)|too many tokens|maximum.{0,30}(length|tokens)",
    re.IGNORECASE,
)
_STATUSES = {
    400: "the server rejected the request; check --judge-model, and that it takes a JSON schema",
    401: f"the server wants another key; set {KEY}",
    403: f"the server forbids the request; check {KEY}",
    404: "the server has no such address or model; check --judge and --judge-model",
    429: "the server's rate limit or quota is reached",
}
_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
# Control characters, direction overrides, lone surrogates, and what XML cannot hold.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Reply(NamedTuple):
    """Each of the `findings` has a `quote` and a `reason`."""

    findings: list[dict[str, str]]
    evidence_only: bool


class NoReply(Exception):
    """The message gives the cause."""


class TooLong(NoReply):
    def __init__(self) -> None:
        super().__init__("the row is too long for the judge; give its server a larger context")


class ServerFailed(NoReply):
    """Other rows are likely to fail as well."""


class Judge:
    """A language model at a base URL. `tokens` counts what all its replies have cost."""

    def __init__(self, url: str, name: str) -> None:
        import openai  # It is slow to import, and most runs have no judge.

        self.name = name
        self.tokens = Counter(prompt_tokens=0, completion_tokens=0)
        is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        self.client = openai.AsyncOpenAI(
            base_url=url,
            api_key="unused",
            timeout=openai.Timeout(TRY_SECONDS, connect=_CONNECT_SECONDS),
            # Texts go to this address alone, and to this machine through no proxy.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, trust_env=not is_local
            ),
        )
        self._create = self.client.chat.completions.with_streaming_response.create
        self._sampling = {"temperature": 0}

    async def ask(self, prompt: Prompt) -> Reply:
        """Raises `NoReply`."""
        with anyio.move_on_after(ROW_SECONDS):
            try:
                return Reply(await self._findings(prompt.whole), evidence_only=False)
            except TooLong:
                if not prompt.short:
                    raise
                return Reply(await self._findings(prompt.short), evidence_only=True)
        raise ServerFailed("the server did not answer in time")

    async def _findings(self, messages: Messages) -> list[dict[str, str]]:
        key, texts = os.environ.get(KEY, "").strip(), messages[-1]["content"]
        if not (key.isascii() and key.isprintable()):
            raise ServerFailed(f"{KEY} has characters that no key has; set it again")
        completion = _parsed(await self._post(messages, key))
        match completion:
            case {"usage": {"prompt_tokens": int(read), "completion_tokens": int(written)}}:
                self.tokens.update(prompt_tokens=read, completion_tokens=written)
                if _was_cut(texts, read):
                    raise TooLong
        secret = "" if key in texts else key  # A word such as "none" may stand in for a key.
        return [
            {name: _plain(finding[name], secret) for name in ("quote", "reason")}
            for finding in _findings_in(completion)
        ]

    async def _post(self, messages: Messages, key: str) -> bytes:
        import openai

        # The client's own headers hold whatever the OPENAI_ variables say, so none is sent.
        headers: dict[str, Any] = dict.fromkeys(self.client.default_headers, openai.Omit())
        headers |= dict.fromkeys(("Accept", "Content-Type"), "application/json")
        headers["User-Agent"] = "pairlens"
        headers["Authorization"] = f"Bearer {key}" if key else openai.Omit()
        asked: dict[str, Any] = {"messages": messages, "response_format": RESPONSE_FORMAT}
        asked |= self._sampling
        body = bytearray()
        try:
            async with self._create(model=self.name, extra_headers=headers, **asked) as response:
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        break
        except openai.APIStatusError as error:
            if error.param == "temperature" and "temperature" in asked:
                self._sampling = {}  # OpenAI's reasoning models take only their default.
                return await self._post(messages, key)
            raise _failure(error.status_code, error.message) from None
        except openai.APITimeoutError:
            raise ServerFailed("the server did not answer in time") from None
        except Exception:  # A connection that breaks within a reply raises the transport's errors.
            raise ServerFailed(
                "the server could not be reached; check that it runs at --judge"
            ) from None
        if len(body) > MOST_BYTES:
            raise NoReply("the reply was too large")
        return bytes(body)


def _failure(status: int, message: str) -> NoReply:
    if status == 413 or (status in (400, 422, 429, 500) and _TOO_LONG.search(message)):
        return TooLong()
    return ServerFailed(f"{_STATUSES.get(status, 'the server failed')} (HTTP {status})")


def _was_cut(texts: str, tokens_read: int) -> bool:
    """Ollama cuts a prompt to its context, and only the count of tokens shows it.

    A word has at least one token. A context has 512 or more, and is by default a power of two.
    """
    fills_context = any(abs(tokens_read - 2**power) <= 2 for power in range(11, 21))
    return fills_context or 500 <= tokens_read < len(re.findall(r"\w+", texts))


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise NoReply("the reply was not JSON") from None


def _findings_in(completion: Any) -> list[dict[str, str]]:
    match completion:
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            raise NoReply("the judge refused")
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise NoReply("the judge refused")
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise NoReply("the reply was cut off; let the server write more tokens")
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            match _parsed(_FENCE.sub("", content)):
                case {"unsupported": list(findings)} if all(map(_is_finding, findings)):
                    return findings
    raise NoReply("the reply had the wrong shape")


def _is_finding(item: Any) -> bool:
    return isinstance(item, dict) and all(isinstance(item.get(n), str) for n in ("quote", "reason"))


def _plain(text: str, secret: str) -> str:
    return " ".join(_UNSAFE.sub(" ", text.replace(secret, "…") if secret else text).split())
