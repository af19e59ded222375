"""What a worker keeps between prompts gives the same answers, and does not pile up."""

import gc
import random

import numpy as np
import pytest

from remora.journal.later_words import Document
from remora.recall.retrieval.kept_changes import Packed
from remora.recall.retrieval.told_changes import Listed
from remora.runtime import IDLE_RUNTIMES, Residents


@pytest.mark.parametrize("seed", range(20))
def test_the_packed_changes_answer_as_the_listed_ones_do(seed):
    dice, words, most = random.Random(seed), "abcdefghijkl", 25
    documents, packed = [], Packed.empty()
    for _ in range(12):
        numbers = range(len(documents), len(documents) + dice.choice([0, 1, 5, 30]))
        newer = [Document(n, dice.randrange(6), frozenset(dice.sample(words, dice.randint(1, 5)))) for n in numbers]
        documents, packed = documents + newer, packed.followed_by(newer, most)
        asked = frozenset(dice.sample(words + "xyz", dice.randint(0, 5))), dice.randrange(6), 8
        assert packed.closest(*asked) == Listed(documents[-most:]).closest(*asked)


def test_recall_and_search_leave_nothing_for_the_garbage_collector(store):
    """The worker runs it seldom, so a cycle would hold its memory for hours."""
    store.say("Which port is the admin gateway on?", "The admin gateway is on port 8443.", "no, it's 9443")

    def ask():
        assert "9443" in store.context("Which port does the admin gateway listen on?")
        assert store.search("admin gateway")

    ask()
    gc.collect()
    gc.disable()
    try:
        ask()
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_an_embedder_gives_the_same_vectors_after_a_rest(embedder):
    texts = ["The deploy needs the migration first. " * 40, "Staging is on port 6543."]
    before = embedder.embed(texts)
    embedder.rest()
    assert np.array_equal(embedder.embed(texts), before)


def test_a_burst_of_threads_leaves_few_connections_and_they_are_used_again(sandbox):
    residents = Residents()

    def burst(count):
        if not count:
            return set()
        with residents.runtime(sandbox.home) as runtime:
            return {runtime.db} | burst(count - 1)

    first, second = burst(IDLE_RUNTIMES + 3), burst(IDLE_RUNTIMES + 3)
    assert (len(first), len(first & second)) == (IDLE_RUNTIMES + 3, IDLE_RUNTIMES)
