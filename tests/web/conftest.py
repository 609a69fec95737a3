from threading import Thread

import httpx2
import pytest

from facegrove import Recognizer
from facegrove.web.app import create_app
from facegrove.web.server import create_server, listen


@pytest.fixture(scope="session")
def recognizer(model_file):
    return Recognizer.load(model_file)


@pytest.fixture(scope="session")
def address(recognizer):
    """A real server, on a free port."""
    with listen(0) as listener:
        server = create_server(create_app(recognizer))
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        url = "http://{}:{}".format(*listener.getsockname())
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def client(address):
    with httpx2.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client
