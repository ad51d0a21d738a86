"""Fuzz the channel's decoder. Any outcome but data or BadMessage stops it, and the slowest message is reported."""

import argparse
import json
import random
import struct
import time
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import torch

from seqlab.grading.sandbox.codec import BadMessage, Objects, decode, encode

TAGS = ["tuple", "array", "tensor", "parameter", "dict", "set", "frozenset", "bytes", "record", "object"]
ATOMS = [None, True, 0, 1, 2, -1, 10**9, 2**70, 1.5, float("nan"), "d", "f", "?", "O", "os", "", "\ud800"]
SAMPLES = [
    {"a": (1, 2.5, None), 3: {b"x", frozenset([1])}},
    [np.arange(6).reshape(2, 3), torch.ones(2, requires_grad=True), np.zeros((0, 2))],
    torch.nn.Linear(2, 2).state_dict(keep_vars=True),
    [("PER", n, n + 1) for n in range(250)],
]


def forged(rng: random.Random, depth: int) -> Any:
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ATOMS)
    children = [forged(rng, depth - 1) for _ in range(rng.randrange(4))]
    return children if rng.random() < 0.6 else {rng.choice(TAGS): children}


def message(rng: random.Random, seeds: list[bytes]) -> bytes:
    if rng.random() < 0.5:
        text = json.dumps(forged(rng, 5)).encode()
        return struct.pack("<I", len(text)) + text + rng.randbytes(32)
    data = bytearray(rng.choice(seeds))
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([1, 1, 1, 0, 5])] = [rng.choice([*b'0123456789-[]{},"', rng.randrange(256)])]
    return bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rng, seeds = random.Random(args.seed), [encode(sample, Objects()) for sample in SAMPLES]
    tried = accepted = 0
    slowest = 0.0
    while time.process_time() < args.seconds:
        data, start = message(rng, seeds), time.process_time()
        with suppress(BadMessage):
            encode(decode(data, Objects()), Objects())  # Only data encodes.
            accepted += 1
        tried, slowest = tried + 1, max(slowest, time.process_time() - start)
    print(f"{tried} messages, {accepted} accepted, no other error; the slowest took {1000 * slowest:.0f} ms")


if __name__ == "__main__":
    main()
