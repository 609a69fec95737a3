"""The local web app. It needs the `web` extra."""
