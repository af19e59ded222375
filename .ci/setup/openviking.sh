#!/usr/bin/env bash
# The OpenViking server, in an environment of its own: it is AGPL, and tests only talk to it over HTTP.
target="$REMORA_TEST_TOOLS/openviking"
[ -x "$target/bin/python" ] || uv venv --quiet --python .venv/bin/python "$target"
uv pip install --quiet --python "$target/bin/python" openviking==0.5.2
