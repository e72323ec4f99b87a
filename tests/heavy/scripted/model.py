"""The scripted model, in the wire format of each provider."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Step:
    """One move of the model: a tool call, or without a tool the end of its turn."""

    title: str
    tool: str = ""
    arguments: dict | str = ""
    # What the client must tell the model in return.
    expected: str = ""


def sse(events, is_named=False):
    lines = ((f"event: {event['type']}\n" if is_named else "") + f"data: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", "".join(lines)


def anthropic(step, call_id, request):
    start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if step.tool:
        start = {"type": "tool_use", "id": call_id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call_id, "role": "assistant", "model": request["model"], "content": [], "usage": usage}
    events = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step.tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return sse(events, is_named=True)


def responses(step, call_id, _request):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    if step.tool:
        namespace, _, name = step.tool.rpartition("/")
        item = {"name": name, "call_id": call_id} | ({"namespace": namespace} if namespace else {})
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    done = {"type": "response.output_item.done", "item": item}
    return sse([done, {"type": "response.completed", "response": {"id": call_id}}])


def google(step, _call_id, _request):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if step.tool else {"text": "done"}
    return sse([{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}])


def chat_completions(step, call_id, request):
    message = {"role": "assistant", "content": "done"}
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "tool_calls" if step.tool else "stop"}
    if request.get("stream"):
        return sse([{"id": call_id, "choices": [choice | {"delta": message}]}])
    return "application/json", json.dumps({"id": call_id, "choices": [choice | {"message": message}]})


class Model:
    """Plays the steps in order, and keeps what it is sent."""

    def __init__(self, reply, steps):
        self.steps = steps
        # A client also asks for titles and summaries, without offering tools. Those are not turns.
        self.requests, self.turns = [], []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                request = json.loads(body)
                model.requests.append(body)
                if not request.get("tools") or "count_tokens" in self.path:
                    self.send_error(400)
                    return
                model.turns.append(body)
                count = len(model.turns)
                kind, text = reply(steps[min(count, len(steps)) - 1], f"call_{count}", request)
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def results(self):
        """Whether each step was answered as expected. A request repeats the conversation, and adds the answer."""
        counts = lambda index, text: self.turns[index].count(text) if index < len(self.turns) else 0
        return {
            step.title: counts(index + 1, step.expected) > counts(index, step.expected)
            for index, step in enumerate(self.steps)
            if step.expected
        }

    def was_sent(self, text):
        return any(text in request for request in self.requests)
