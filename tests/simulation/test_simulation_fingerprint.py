"""A checkpoint must recognise the same trial in any process, and no other."""

import importlib
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from imbstats._simulation.fingerprint import fingerprint

PRELUDE = """
import abc, dataclasses, enum, functools, logging, pathlib, re, typing
import numpy as np
"""
# Each defines `trial`, with a value that matters at X.
TRIALS = {
    "constant": "def trial(rng): return rng.binomial(9, 0.X)",
    "lambda": "trial = lambda rng: X",
    "comprehension": "def trial(rng): return [X for _ in rng]",
    "default": "def trial(rng, n=X): return n",
    "keyword default": "def trial(rng, *, n=X): return n",
    "global": "N = X\ndef trial(rng): return N",
    "global of inner code": "N = X\ndef trial(rng): return [N for _ in rng]",
    "closure": "trial = (lambda n: lambda rng: n)(X)",
    "partial": "trial = functools.partial(lambda rng, n: n, n=X)",
    "named partial": (
        "def f(rng, n): return n\ntrial = functools.update_wrapper(functools.partial(f, n=X), f)"
    ),
    "helper": "def helper(): return X\ndef trial(rng): return helper()",
    "cached helper": "@functools.cache\ndef helper(): return X\ndef trial(rng): return helper()",
    "vectorized helper": "f = np.vectorize(lambda a: a + X)\ndef trial(rng): return f(1)",
    "library decorator": "@np.errstate(all='ignore')\ndef trial(rng): return X",
    "own decorator": (
        "def scale(f, k):\n  return functools.wraps(f)(lambda rng: k * f(rng))\n"
        "trial = scale(np.sum, X)"
    ),
    "library function": "f = {1: np.sum, 2: np.mean}[X]\ndef trial(rng): return f(rng)",
    "ufunc": "f = {1: np.sin, 2: np.cos}[X]\ndef trial(rng): return f(rng)",
    "recursion": "def trial(rng): return trial(rng) + X",
    "attribute": "def trial(rng): return trial.n\ntrial.n = X",
    "array": "A = np.zeros((90, 90)).T[::2]\nA[20, 50] = X\ndef trial(rng): return A",
    "object array": "A = np.array([None, X])\ndef trial(rng): return A",
    "masked array": "A = np.ma.masked_equal([1, 2], X)\ndef trial(rng): return A",
    "numpy scalar": "A = np.float32(X), np.array(3), np.empty(0)\ndef trial(rng): return A",
    "set": "S = {'a', 'b', 'c', 'd', 'X'}\ndef trial(rng): return rng in S or rng in {'e', 'f'}",
    "cycle": "L = [X]\nL.append(L)\ndef trial(rng): return L",
    "odds and ends": (
        "V = re.compile('X'), pathlib.Path('a'), logging.getLogger('a'), range(3), b'a'\n"
        "def trial(rng): return V"
    ),
    "enum": "E = enum.Enum('E', 'a b')\nV = E(X)\ndef trial(rng): return V",
    "named tuple": "class T(typing.NamedTuple): n: int\nV = T(X)\ndef trial(rng): return V",
    "instance": (
        "@dataclasses.dataclass(frozen=True)\nclass T(abc.ABC):\n  n: int = 0\n"
        "  m: list[int] = dataclasses.field(default_factory=list)\n"
        "  def __call__(self, rng): return self.n\ntrial = T(X)"
    ),
    "inherited method": "class B:\n  def f(s, rng): return X\nclass T(B): pass\ntrial = T().f",
    "class attribute": "class T:\n  n = X\n  def f(s, rng): return s.n\ntrial = T().f",
    "property": "class T:\n  n = property(lambda s: X)\n  f = lambda s, rng: s.n\ntrial = T().f",
    "class method": "class T:\n  @classmethod\n  def f(c): return X\ndef trial(rng): return T.f()",
    "static method": "class T:\n  @staticmethod\n  def f(): return X\ndef trial(rng): return T.f()",
    "distribution": (
        "from scipy import stats\nD = stats.binom(9, 0.X)\n"
        "def trial(rng): return D.rvs(random_state=rng)"
    ),
    "estimator": (
        "from sklearn.svm import SVC\nfrom sklearn.pipeline import make_pipeline\n"
        "M = make_pipeline(SVC(C=X))\ndef trial(rng): return M.fit(rng)"
    ),
    "data frame": (
        "import pandas as pd\nF = pd.DataFrame({'a': [0, X], 'b': ['u', 'v']})\n"
        "def trial(rng): return F"
    ),
}


def digest(source, value=1):
    namespace = {"__name__": "__main__"}
    exec(PRELUDE + source.replace("X", str(value)), namespace)
    return fingerprint(namespace["trial"])


@pytest.mark.parametrize("source", TRIALS.values(), ids=TRIALS)
def test_a_change_is_seen_and_a_move_is_not(source):
    assert digest(source) != digest(source, 2)
    assert digest(source) == digest(f"# moved down\n\nbinomial = 3\n{source}")


def test_another_process_agrees():
    script = (
        "import runpy, sys; tests = runpy.run_path(sys.argv[1]);"
        "print(*map(tests['digest'], tests['TRIALS'].values()))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script, __file__], env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    theirs = dict(zip(TRIALS, output.decode().split(), strict=True))
    assert theirs == {name: digest(source) for name, source in TRIALS.items()}


@pytest.mark.parametrize(
    "source",
    [
        "import my_settings\ndef trial(rng): return my_settings.size()",
        "from my_settings import size\ndef trial(rng): return size()",
        "def trial(rng):\n  import my_settings\n  return my_settings.size()",
        "def trial(rng):\n  from my_settings import size\n  return size()",
        "import my_settings\ntrial = functools.partial(lambda rng, m: m.N, m=my_settings)",
    ],
)
def test_the_users_other_modules_are_followed(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    digests = []
    for size in (1, 1, 2):
        (tmp_path / "my_settings.py").write_text(f"N = {size}\ndef size(): return N\n")
        importlib.invalidate_caches()
        digests.append(digest(source))
        del sys.modules["my_settings"]
    assert digests[0] == digests[1] != digests[2]


def test_a_module_that_only_workers_have_is_passed_over():
    source = "def trial(rng):\n  import only_on_the_cluster\n  return X"
    assert digest(source) != digest(source, 2)


def test_what_cannot_be_examined_asks_for_a_name():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="pass trial_id"):
        fingerprint(lambda rng: (lock, np.sum))
