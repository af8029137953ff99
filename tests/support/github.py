"""A mock of the parts of GitHub's API that `gh` uses for pull requests, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST = "github.localhost"  # the one host to which gh speaks plain HTTP
_REPOSITORY = {
    "id": "R1",
    "name": "shop",
    "owner": {"login": "acme"},
    "viewerPermission": "WRITE",
    "defaultBranchRef": {"name": "main"},
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        found = re.search(r"/pulls/(\d+)/(reviews|comments)", self.path)
        self._send(self.server.pulls[int(found[1]) - 1][found[2]] if found else None)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send({"data": self.server.answer(body["query"], body.get("variables", {}))})

    def _send(self, data):
        body = json.dumps({"message": "Bad credentials"} if self.server.refuses else data).encode()
        self.send_response(401 if self.server.refuses else 404 if data is None else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class GitHub(ThreadingHTTPServer):
    """`remote` is the bare repository that stands for the hosted one."""

    def __init__(self, remote):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.remote = remote
        self.pulls = []
        self.refuses = False
        proxy = f"http://127.0.0.1:{self.server_address[1]}"  # so that every request of gh's comes here
        self.environment = {
            "GH_HOST": HOST,
            "GH_TOKEN": "made-up",
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, query, variables):
        if "createPullRequest" in query:
            pull = variables["input"] | {"number": len(self.pulls) + 1, "state": "OPEN"}
            self.pulls.append(pull | {"checks": {}, "reviews": [], "comments": []})
            made = self._node(self.pulls[-1])
            return {"createPullRequest": {"pullRequest": {"id": made["id"], "url": made["url"]}}}
        if "pullRequests(" in query:
            head = variables.get("headBranch") or variables.get("headRefName")
            found = [
                self._node(each)
                for each in self.pulls
                if (each["headRefName"], each["state"]) == (head, "OPEN")
            ]
            return {"repository": {"pullRequests": {"nodes": found, "totalCount": len(found)}}}
        if "pullRequest(" in query:
            return {"repository": {"pullRequest": self._node(self.pulls[variables["pr_number"] - 1])}}
        return {"repository": _REPOSITORY} if "repository(" in query else {}

    def _node(self, pull):
        """A pull request's `checks` are the conclusions of a check named unit, by commit."""
        head = self.remote.git("rev-parse", pull["headRefName"])
        run = {"__typename": "CheckRun", "name": "unit", "detailsUrl": f"http://{HOST}/runs/1"}
        runs = [run | {"conclusion": pull["checks"].get(head)}]
        return {
            **{key: pull[key] for key in ("number", "state", "headRefName", "baseRefName")},
            "id": f"PR{pull['number']}",
            "url": f"http://{HOST}/acme/shop/pull/{pull['number']}",
            "headRefOid": head,
            "mergeable": "CONFLICTING" if head == pull.get("conflicts_at") else "MERGEABLE",
            "statusCheckRollup": {
                "nodes": [{"commit": {"statusCheckRollup": {"contexts": {"nodes": runs}}}}]
            },
        }
