"""A short seeded run of each fuzz target, and every input that a long run has found."""

import random
from pathlib import Path

import pytest

from tests.fuzz import targets

FOUND = Path(__file__).with_name("found")


@pytest.mark.parametrize("name", targets.TARGETS)
def test_seeded_mutations(name):
    rng, seeds = random.Random(name), targets.seeds(name)
    for _ in range(150):
        data = bytearray(rng.randbytes(4) + rng.choice(seeds)[4:])
        if rng.random() < 0.3:
            data[rng.randrange(len(data))] = rng.randrange(256)
        targets.TARGETS[name](bytes(data))


@pytest.mark.parametrize("path", sorted(FOUND.glob("*")), ids=lambda path: path.name)
def test_inputs_that_once_failed(path):
    targets.TARGETS[path.name.partition("-")[0]](path.read_bytes())
