"""The tests import the package from PYTHONPATH, and see neither the user's database nor cache."""

import os
import tempfile

import pytest

pytest.register_assert_rewrite("cases")

scratch = tempfile.TemporaryDirectory(prefix="gputune-python-")
os.environ["GPUTUNE_DB"] = os.path.join(scratch.name, "tuned.db")
os.environ["GPUTUNE_SITE_DB"] = ""
os.environ.setdefault("GPUTUNE_CACHE", os.path.join(scratch.name, "cache"))
