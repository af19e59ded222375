command -v npm >/dev/null || { echo "Codex needs Node.js and npm." >&2; exit 1; }

[ -x "$REMORA_TEST_TOOLS/codex/node_modules/.bin/codex" ] ||
    npm install --silent --no-audit --no-fund --prefix "$REMORA_TEST_TOOLS/codex" @openai/codex@0.177.3
