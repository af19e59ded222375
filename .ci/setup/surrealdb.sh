# The engine of SurrealDB 3.2, apart from .venv, whose driver brings that of version 2.
uv pip install --quiet --python .venv/bin/python --target "$REMORA_TEST_TOOLS/surrealdb3" surrealdb-embedded==3.0.0b10
