import os
import subprocess
import sys
import textwrap

import pytest

os.environ.setdefault("MPLBACKEND", "Agg")


@pytest.fixture
def run_python(tmp_path):
    """Runs code in a fresh interpreter, with these environment variables, and gives its output."""

    def run(code, **variables):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            env=os.environ | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
