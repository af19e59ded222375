# PostgreSQL with pgvector, from conda-forge. Tests start their own clusters on loopback.
command -v micromamba >/dev/null || { echo "PostgreSQL is installed with micromamba, which is missing." >&2; exit 1; }

[ -x "$REMORA_TEST_TOOLS/postgres/bin/initdb" ] ||
    micromamba create --yes --quiet --prefix "$REMORA_TEST_TOOLS/postgres" --channel conda-forge \
        postgresql=18.6 pgvector=0.8.1
