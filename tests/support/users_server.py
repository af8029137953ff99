"""An MCP server of the user's own, with one tool."""

import json
import sys

TOOL = {
    "name": "weather",
    "description": "Tells the weather",
    "inputSchema": {"type": "object", "properties": {}},
}

for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "mine", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "sunny"}]},
    }
    if "id" in request:
        known = request["method"] in results
        answer = (
            {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "no"}}
        )
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
