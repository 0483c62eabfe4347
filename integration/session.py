"""MCP over the standard streams of a running dryfit, for the scripts beside this file."""

import json
import os
import subprocess
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Session:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        client = {"name": "dryfit-scripts", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.input, flush=True)

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.send({"id": 1, "method": method, "params": params})
        for message in map(json.loads, self.output):
            if "result" in message:
                return message["result"]
            if "error" in message:
                raise ConnectionError(f"dryfit refused {method}: {message['error']['message']}")
        raise ConnectionError(f"dryfit ended before it answered {method}")

    def call(self, tool: str, **arguments: Any) -> str:
        return self.request("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]


@contextmanager
def serve(command: Sequence[str | Path], root: Path, variables: Mapping[str, str]) -> Generator[Session]:
    words, pipe = [*command, "--workspace-root", root], subprocess.PIPE
    with subprocess.Popen(words, env={**os.environ, **variables}, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield Session(process)
