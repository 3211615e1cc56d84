"""A user's FILE.py runs as a module of this package, where it hides no other module.

A spawned process inherits `sys.path`, and so can import the file by that name.
"""

import sys

__path__ = sys.path
