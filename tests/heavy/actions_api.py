"""Stands in for the part of GitHub's API that lists and re-runs workflow runs.

    actions_api.py PORT FOLDER

FOLDER/runs.json holds the runs, and each accepted re-run adds its id to FOLDER/reruns.
A run that is in progress completes once it has been listed.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ACTIONS = "/repos/acme/app/actions"
FOLDER = Path(sys.argv[2])
RUNS = FOLDER / "runs.json"


class Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if not self.has_token() or url.path != f"{ACTIONS}/workflows/banister.yml/runs":
            return self.answer(404, {})
        runs = json.loads(RUNS.read_text())
        RUNS.write_text(json.dumps([{**run, "status": "completed"} for run in runs]))
        listed = [run for run in runs if [run["head_sha"]] == parse_qs(url.query)["head_sha"]]
        return self.answer(200, {"workflow_runs": listed})

    def do_POST(self) -> None:
        for run in json.loads(RUNS.read_text()):
            is_named = self.path == f"{ACTIONS}/runs/{run['id']}/rerun"
            if is_named and self.has_token() and not run.get("expired"):
                with (FOLDER / "reruns").open("a") as reruns:
                    reruns.write(f"{run['id']}\n")
                return self.answer(201, {})
        return self.answer(403, {})

    def has_token(self) -> bool:
        return self.headers["Authorization"] == "Bearer not-a-real-token"

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Api).serve_forever()
