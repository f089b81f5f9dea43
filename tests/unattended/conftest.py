import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from pairlens.cli.main import main


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "fast"
    assert main(["models", "export", "fast", str(folder)]) == 0
    return folder


class Machine:
    """Processes with a Prefect home of their own, an empty hub cache and no network.

    The hub's address and the proxy are a local server, which refuses and notes every request.
    """

    def __init__(self, folder, stack):
        self.folder, self.stack, self.requests = folder, stack, []
        requests = self.requests

        class Refusing(BaseHTTPRequestHandler):
            def log_request(self, *_):
                requests.append(self.path)

            def log_error(self, *_):
                pass

        web = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Refusing))
        threading.Thread(target=web.serve_forever, daemon=True).start()
        stack.callback(web.shutdown)
        nowhere = f"http://127.0.0.1:{web.server_port}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.api = f"http://127.0.0.1:{self.port}/api"
        dropped = ("HF_", "PREFECT_API_URL", "PREFECT_LOGGING", "HTTP", "NO_PROXY", "ALL_PROXY")
        self.env = {n: v for n, v in os.environ.items() if not n.upper().startswith(dropped)}
        self.env |= dict.fromkeys(("HF_ENDPOINT", "http_proxy", "https_proxy"), nowhere)
        self.env |= {"no_proxy": "127.0.0.1", "HF_HOME": str(folder / "hub")}
        self.env |= {"PREFECT_HOME": str(folder / "prefect")}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"

    def start(self, name, *command, **variables):
        """A process that ends with the test. Its output is in `<name>.log`."""
        log = self.stack.enter_context((self.folder / f"{name}.log").open("w"))
        given = {"env": self.env | variables, "stdout": log, "stderr": log}
        process = psutil.Popen([str(part) for part in command], **given)
        self.stack.callback(self._end, process)
        return process

    def prefect(self, *args):
        given = {"env": self.env | {"PREFECT_API_URL": self.api}, "timeout": 300, "text": True}
        done = subprocess.run(["prefect", *map(str, args)], capture_output=True, **given)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, deployment, **parameters):
        given = [part for name, value in parameters.items() for part in ("-p", f"{name}={value}")]
        watch = "--watch", "--watch-interval", 1
        return self.prefect("deployment", "run", deployment, *given, *watch)

    def wait(self, condition, seconds=180):
        end = time.monotonic() + seconds
        while not condition():
            logs = "\n".join(log.read_text()[-3000:] for log in self.folder.glob("*.log"))
            assert time.monotonic() < end, logs
            time.sleep(0.2)

    @staticmethod
    def _end(process):
        if process.poll() is None:
            for each in (process, *process.children(recursive=True)):
                each.kill()
            process.wait()


@pytest.fixture
def machine(here):
    with ExitStack() as stack:
        yield Machine(here, stack)
