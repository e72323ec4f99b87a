#!/usr/bin/env python3
"""Serves a folder of packages on loopback, as an npm registry at / and a Python index at /simple/.

    tests/heavy/registry.py FOLDER    # prints its address
"""

import base64
import hashlib
import json
import sys
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

folder = Path(sys.argv[1])
pages = {}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if unquote(self.path) not in pages:
            return super().do_GET()
        kind, text = pages[unquote(self.path)]
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
address = f"http://127.0.0.1:{server.server_port}"
for path in folder.glob("*.tgz"):
    with tarfile.open(path) as tar:
        manifest = json.load(tar.extractfile("package/package.json"))
    digest = base64.b64encode(hashlib.sha512(path.read_bytes()).digest()).decode()
    manifest["dist"] = {"tarball": f"{address}/{path.name}", "integrity": f"sha512-{digest}"}
    name, version = manifest["name"], manifest["version"]
    document = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
    pages[f"/{name}"] = "application/json", json.dumps(document)
links = (f'<a href="/{path.name}">{path.name}</a>' for path in folder.glob("*.whl"))
pages["/simple/banister/"] = "text/html", "".join(links)
print(address, flush=True)
server.serve_forever()
