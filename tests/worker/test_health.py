import os

from hypothesis import given
from hypothesis import strategies as st

from remora import health
from remora.home import Home


@given(outcomes=st.lists(st.booleans(), min_size=1, max_size=6))
def test_the_last_outcome_counts_even_if_all_fall_in_one_tick_of_the_clock(tmp_path_factory, outcomes):
    home = Home(tmp_path_factory.mktemp("home"))
    for number, worked in enumerate(outcomes):
        health.succeeded(home, "notes") if worked else health.failed(home, "notes", f"cause {number}")
        for path in home.root.glob("*/notes"):
            os.utime(path, (1000, 1000))
    assert health.problem(home, "notes") == (None if outcomes[-1] else f"cause {len(outcomes) - 1}")


def test_doctor_still_shows_the_last_error_of_a_harness_that_works_again(sandbox):
    health.failed(sandbox.home, "claude.capture", "the disk was full")
    health.succeeded(sandbox.home, "claude.capture")
    (check,) = [each for each in sandbox.json("doctor", check=False)["checks"] if each["name"] == "claude activity"]
    assert (check["state"], check["detail"].endswith("the disk was full")) == ("ok", True)
