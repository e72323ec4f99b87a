"""An MCP server on standard input, whose one tool gives the text of the file that is its argument."""

import json
import sys
from pathlib import Path

TOOL = {"name": "status", "description": "The service's status", "inputSchema": {"type": "object", "properties": {}}}


def result(request):
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": {"name": "ops", "version": "1"}}
    if request["method"] == "tools/call":
        return {"content": [{"type": "text", "text": Path(sys.argv[1]).read_text()}]}
    return {"tools": [TOOL]} if request["method"] == "tools/list" else {}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result(message)}), flush=True)
