"""A Prefect server of the process's own, so that the user has none to start.

Prefect's own temporary server shares a database in the home folder, migrates it first, and outlives a killed parent.
This one has an empty database of its own, is ready in a third of the time, and ends with its parent.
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


def prepare(quiet: bool = True) -> None:
    """To be called before Prefect is imported. The user's own variables win."""
    for name, value in (NO_TELEMETRY | (QUIET if quiet else {})).items():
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
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        ours = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=ours | NO_TELEMETRY | QUIET,
            start_new_session=True,  # so that it is still there to record a Ctrl-C
        )
        self._url = ""
        atexit.register(self._stop)  # before Prefect's own handlers, so it runs after them

    def url(self) -> str:
        assert self._process.stdout
        self._url = self._url or self._process.stdout.readline().decode().strip()
        if not self._url:
            self._errors.seek(0)
            cause = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise TroddenError(f"Prefect could not start: {cause}. Mend that, or set PREFECT_API_URL to a server.")
        return self._url

    def _stop(self) -> None:
        self._process.communicate()
        self._errors.close()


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
