"""What the tests in a browser share."""

from contextlib import contextmanager
from threading import Thread

import numpy as np

from facegrove.web.server import create_server, listen

PHONE = {"width": 360, "height": 720}


@contextmanager
def serving(app, port=0):
    """A real server, by default on a free port."""
    with listen(port) as listener:
        server = create_server(app)
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        url = "http://{}:{}".format(*listener.getsockname())
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def files(contents):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in contents.items()]


def drawn_box(card, picture_width):
    """The first box, measured on the screen and given in the picture's pixels."""
    picture, box = (card.locator(part).first.bounding_box() for part in (".stage > :first-child", ".box"))
    measures = box["x"] - picture["x"], box["y"] - picture["y"], box["width"], box["height"]
    return np.array(measures) * picture_width / picture["width"]
