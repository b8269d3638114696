"""The user's own folders, outside any project."""

from pathlib import Path

import platformdirs

from knowledge_graph.runtime import userdata


def data_folder() -> Path:
    return Path(userdata.folder())


def config_file() -> Path:
    return platformdirs.user_config_path(userdata.NAME, appauthor=False) / "config.yaml"
