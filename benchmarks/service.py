"""`pairlens api` on loopback: its memory over short requests, and their time beside a long one.

It ends with status 1 if a limit is passed. The texts are made up, and no two requests are alike.
"""

from __future__ import annotations

import argparse
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random
from typing import Any

import httpx
import numpy as np
import psutil
from wordfreq import top_n_list

from benchmarks.processes import PAIRLENS

WARM_UP, MOST_GROWTH, MOST_SLOWDOWN = 50, 0.10, 3
# The short requests beside a long one are this far apart in seconds, and at most this many.
PAUSE, MOST_BESIDE = 0.1, 2000
CLIENTS = 16

Body = dict[str, Any]


class Texts:
    def __init__(self) -> None:
        self._random = Random(0)
        self._words = [word for word in top_n_list("en", 8000)[500:] if word.isalpha()]

    def _fact(self) -> tuple[str, str]:
        """A sentence of ten words, and a claim of five. It is no copy, so a network reads it."""
        kind, thing, owner, parts = self._random.sample(self._words, 4)
        count = self._random.randrange(999)
        sentence = f"The {kind} {thing} of the {owner} had {count} {parts} parts."
        return sentence, f"The {thing} included {count} parts."

    def request(self, source_words: int = 60, claims: int = 2) -> Body:
        facts = [self._fact() for _ in range(source_words // 10)]
        source = [sentence for sentence, _ in facts]
        paragraphs = (" ".join(source[at : at + 8]) for at in range(0, len(source), 8))
        answer = " ".join(claim for _, claim in self._random.sample(facts, claims))
        return {"answer": answer, "source": "\n\n".join(paragraphs)}


class Service:
    def __init__(self, process: psutil.Popen, client: httpx.Client) -> None:
        self._process, self._client = process, client

    def seconds(self, body: Body) -> float:
        began = time.perf_counter()
        claims = self._client.post("/verify", json=body).raise_for_status().json()["claims"]
        if not (claims and all(claim["text"] in body["answer"] for claim in claims)):
            raise SystemExit("A reply does not have its request's claims.")
        return time.perf_counter() - began

    def megabytes(self) -> float:
        return float(self._process.memory_info().rss / 1e6)


@contextmanager
def serving() -> Iterator[Service]:
    command = *PAIRLENS, "api", "--port", "0"
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "Serving at" in line).split()[-1]
            with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
                yield Service(process, client)
        finally:
            process.kill()


def memory_is_flat(service: Service, texts: Texts, requests: int) -> bool:
    for _ in range(WARM_UP):
        service.seconds(texts.request())
    first = peak = service.megabytes()
    for _ in range(requests - WARM_UP):
        service.seconds(texts.request())
        peak = max(peak, service.megabytes())
    print(
        f"memory: {first:.0f} MB after {WARM_UP} short requests, at most {peak:.0f} MB "
        f"up to {requests} ({peak / first - 1:+.1%})"
    )
    return peak / first - 1 < MOST_GROWTH


def short_ones_go_on(service: Service, texts: Texts, name: str, long: Body) -> bool:
    usual = float(np.median([service.seconds(texts.request()) for _ in range(20)]))
    beside: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        under_way = pool.submit(service.seconds, long)
        while not under_way.done() and len(beside) < MOST_BESIDE:
            beside.append(service.seconds(texts.request()))
            time.sleep(PAUSE)
    median, most, longest = np.percentile(beside, [50, 95, 100]) / usual
    print(
        f"{name} ({under_way.result():.0f} s, {service.megabytes():.0f} MB): {len(beside)} short "
        f"requests took {median:.1f} times their usual {usual * 1000:.0f} ms in the median, "
        f"{most:.1f} at the 95th percentile and {longest:.1f} at most"
    )
    return bool(longest <= MOST_SLOWDOWN)


def many_clients(service: Service, texts: Texts) -> None:
    bodies, began = [texts.request() for _ in range(4 * CLIENTS)], time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        rate = len(list(pool.map(service.seconds, bodies))) / (time.perf_counter() - began)
    print(f"{CLIENTS} clients: {rate:.1f} replies a second, {service.megabytes():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000, help="short ones, for the memory")
    parser.add_argument("--words", type=int, default=49_000, help="of the long source")
    parser.add_argument("--claims", type=int, default=400, help="of the long answer")
    args, texts = parser.parse_args(), Texts()
    long = {
        f"beside {args.words:,} words": texts.request(source_words=args.words),
        f"beside {args.claims} claims": texts.request(10 * args.claims, args.claims),
    }
    with serving() as service:
        met = [memory_is_flat(service, texts, args.requests)]
        met += [short_ones_go_on(service, texts, name, body) for name, body in long.items()]
        many_clients(service, texts)
    if not all(met):
        raise SystemExit(
            f"The limits are {MOST_GROWTH:.0%} more memory and {MOST_SLOWDOWN} times the time."
        )


if __name__ == "__main__":
    main()
