"""A language model on loopback that says what a test tells it to, in Anthropic's protocol or OpenAI's."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = ""
    tool: str | None = None
    arguments: dict = field(default_factory=dict)
    status: int = 200
    input_tokens: int = 10  # near the context limit, this makes a harness compact


def call(tool, **arguments):
    return Reply(tool=tool, arguments=arguments)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string of the system prompt and the messages."""
        return "\n".join(_strings([self.body.get("system"), self.body.get("messages")]))

    @property
    def tools(self):
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools") or []]

    @property
    def tool_results(self):
        results = []
        for message in self.body["messages"]:
            blocks = message["content"] if isinstance(message.get("content"), list) else []
            found = [message] if message["role"] == "tool" else [b for b in blocks if b["type"] == "tool_result"]
            results += ["\n".join(_strings(result.get("content"))) for result in found]
        return results


class ScriptedModel:
    """Each request takes the next scripted reply, and `default` once they run out.

    A reply is a string, a `Reply`, or a function from the `Request` to either.
    """

    def __init__(self, default="Noted."):
        self.default = default
        self.replies = []
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        self.replies += replies

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.default
        reply = reply(request) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not path.endswith(("/messages", "/chat/completions")):
            return self.send_error(404)
        reply = self.server.model.answer(Request(path, {k.lower(): v for k, v in self.headers.items()}, body))
        if reply.status != 200:
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": reply.text}}
            return self._send(reply.status, "application/json", json.dumps(error))
        whole, stream = (_anthropic if path.endswith("/messages") else _openai)(reply, body.get("model"))
        if body.get("stream"):
            return self._send(200, "text/event-stream", stream)
        return self._send(200, "application/json", json.dumps(whole))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _anthropic(reply, model):
    blocks = []  # each as a whole, as it starts, and as a delta
    if reply.text:
        blocks.append(({"type": "text", "text": reply.text}, {"text": ""}, {"type": "text_delta", "text": reply.text}))
    if reply.tool:
        use = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": reply.tool, "input": reply.arguments}
        blocks.append((use, {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}))
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 5}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    ending = {"stop_reason": "tool_use" if reply.tool else "end_turn"}
    events = [("message_start", {"message": {**message, "content": []}})]
    for index, (block, start, delta) in enumerate(blocks):
        events += [
            ("content_block_start", {"index": index, "content_block": block | start}),
            ("content_block_delta", {"index": index, "delta": delta}),
            ("content_block_stop", {"index": index}),
        ]
    events += [("message_delta", {"delta": ending, "usage": usage}), ("message_stop", {})]
    stream = "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)
    return {**message, **ending, "content": [block for block, *_ in blocks]}, stream


def _openai(reply, model):
    message = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        ]
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": model}
    usage = {"prompt_tokens": reply.input_tokens, "completion_tokens": 5, "total_tokens": reply.input_tokens + 5}
    ending = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
    chunks = [{"choices": [{"index": 0, "delta": message}]}, {"choices": [{**ending, "delta": {}}], "usage": usage}]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    whole = {**head, "object": "chat.completion", "choices": [{**ending, "message": message}], "usage": usage}
    return whole, "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for key, item in value.items() if key not in ("type", "role")])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
