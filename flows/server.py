"""A Prefect server of the process's own, so that the user has none to start.

Prefect's own temporary server shares a database in the home folder, migrates it first, and outlives a killed parent.
This one has an empty database of its own, is ready in a third of the time, and ends with its parent. It leans on
Prefect's internals, as nothing else here does; where those differ, it does not start, and Prefect's own is used.
"""

import atexit
import functools
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from trodden.core.errors import TroddenError, UsageError

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
QUIET = {"PREFECT_LOGGING_LEVEL": "CRITICAL", "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL"}


def prepare() -> None:
    """To be called before Prefect is imported. The user's own variables win."""
    for name, value in NO_TELEMETRY.items():
        os.environ.setdefault(name, value)


def configured() -> str:
    """The address of the user's own server, by the variable or by Prefect's profile, provided that it answers."""
    from prefect.client.orchestration import get_client
    from prefect.settings import PREFECT_API_URL

    if not (url := PREFECT_API_URL.value()):
        raise UsageError(
            "Scheduling needs a Prefect server. Run `prefect server start --host 127.0.0.1`, "
            "and set PREFECT_API_URL=http://127.0.0.1:4200/api."
        )
    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise TroddenError(f"No Prefect server answers at {url}. Start it, or correct PREFECT_API_URL.")
    return str(url)


class LocalServer:
    """It starts at once, in the background; `url` waits for it."""

    def __init__(self) -> None:
        ours = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("TRODDEN_DEBUG") else subprocess.DEVNULL,
            env=ours | NO_TELEMETRY | QUIET,
            start_new_session=True,  # so that it is still there to record a Ctrl-C
        )
        self._url: str | None = None
        atexit.register(self._stop)  # before Prefect's own handlers, so it runs after them

    def url(self) -> str:
        """Empty if it could not start."""
        assert self._process.stdout
        if self._url is None:
            self._url = self._process.stdout.readline().decode().strip()
            # A proxy could not reach it. Prefect's clients take that from the environment alone.
            if any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
                direct = filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
                os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(direct)
        return self._url

    def _stop(self) -> None:
        self._process.communicate()


@functools.cache
def local_server() -> LocalServer:
    return LocalServer()


def _serve() -> None:
    import asyncio
    import gc
    import shutil

    home = tempfile.mkdtemp(prefix="trodden-prefect-")

    def end_with_parent() -> None:
        while os.read(0, 1):
            pass
        shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    os.environ.update(
        PREFECT_HOME=home,
        PREFECT_API_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{Path(home, 'prefect.db')}",
        PREFECT_API_DATABASE_MIGRATE_ON_START="false",
        PREFECT_API_BLOCKS_REGISTER_ON_START="false",
        PREFECT_UI_ENABLED="false",
    )
    gc.disable()  # start-up makes no garbage, and is a third quicker without looking for it

    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    async def serve() -> None:
        database = provide_database_interface()
        async with (await database.engine()).begin() as connection:
            for table in database.Base.metadata.tables.values():
                await connection.execute(CreateTable(table))
                for index in (index for index in table.indexes if index.unique):
                    await connection.execute(CreateIndex(index, if_not_exists=True))
        app = create_app(ephemeral=True, webserver_only=True, final=True)
        gc.freeze()
        gc.enable()
        listener = socket.create_server(("127.0.0.1", 0))
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/api", flush=True)
        await uvicorn.Server(uvicorn.Config(app, log_level="critical")).serve([listener])

    asyncio.run(serve())


if __name__ == "__main__":
    _serve()
