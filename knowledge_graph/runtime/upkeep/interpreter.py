"""Noticing that Python was upgraded under the installation.

Hooks need no library, so they go on. Commands, refreshes and the server do not.
"""

import os
import sys


def problem() -> str:
    """What to tell the user; nothing if our libraries are where this Python looks."""
    running = "python{}.{}".format(*sys.version_info)
    environment = os.path.dirname(os.path.dirname(sys.executable))
    if sys.platform == "win32":  # There, an environment names the very Python that made it.
        return ""
    if os.path.isfile(os.path.join(environment, "pyvenv.cfg")):
        folders = os.listdir(os.path.join(environment, "lib"))
    else:
        folders = __file__.split(os.sep)
    made_for = [name.removesuffix("t") for name in folders if name.startswith("python3.")]
    if not made_for or running in made_for:
        return ""
    return (
        f"knowledge-graph has stopped learning: it was installed for Python {made_for[-1][6:]}, "
        f"which is now {running[6:]}. Run its install.py again."
    )
