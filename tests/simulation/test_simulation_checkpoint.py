import json
import operator
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import imbstats
from imbstats._simulation.chunks import Chunk, Settings
from imbstats._simulation.tally import Tally

OPTIONS = {"n_trials": 95, "alpha": [0.05, 0.2], "chunk_size": 10, "rng": 3}


class Counted:
    """A trial that counts its calls, and is interrupted at one of them."""

    def __init__(self, interrupt_at=None):
        self.calls, self.interrupt_at = 0, interrupt_at

    def __call__(self, rng, size=None):
        self.calls += 1
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return rng.binomial(30, 0.7, size), 30, rng.binomial(9, 0.6, size), 9


def rejections(trial, **options):
    result = imbstats.simulate(trial, **OPTIONS | options)
    return np.array(list(result.rejections.values())).tolist()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


@pytest.fixture
def interrupted(path):
    trial = Counted(interrupt_at=45)
    with pytest.raises(KeyboardInterrupt):
        rejections(trial, checkpoint=path)
    return trial


def test_only_unfinished_chunks_run_again(interrupted, path):
    expected = rejections(Counted())
    for _ in range(2):
        assert rejections(interrupted, checkpoint=path) == expected
        assert interrupted.calls == 45 + 55
    assert list(path.parent.iterdir()) == [path]


def test_seed_and_chunk_size_default_to_the_checkpoints(interrupted, path):
    resumed = rejections(interrupted, checkpoint=path, rng=None, chunk_size=None)
    assert resumed == rejections(Counted())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_trials": 96}, "n_trials was 95 and is now 96"),
        ({"alpha": [0.2, 0.05]}, "alpha was"),
        ({"tests": "posterior"}, "tests was"),
        ({"rng": 4}, "seed was 3"),
        ({"chunk_size": 5}, "chunk_size was"),
        ({"vectorized": True}, "vectorized was"),
        ({"trial_id": "other"}, "the trial differs"),
        ({"trial": Counted(interrupt_at=46)}, "the trial differs"),
        ({"trial": lambda rng: (1, 2, 1, 2)}, "the trial differs"),
    ],
)
def test_other_settings_are_refused(interrupted, path, change, message):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        rejections(**{"trial": interrupted, "checkpoint": path} | change)
    assert path.read_bytes() == before


def test_a_recorded_id_vouches_for_a_trial(interrupted, path):
    trial = Counted()
    trial_id = json.loads(path.read_text())["trial_ids"][0]
    assert rejections(trial, checkpoint=path, trial_id=trial_id) == rejections(Counted())
    assert trial.calls == 55


def test_a_trial_that_fails_at_once_can_be_corrected(path):
    with pytest.raises(ZeroDivisionError):
        rejections(lambda rng: 1 / 0, checkpoint=path)
    assert rejections(Counted(), checkpoint=path) == rejections(Counted())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:100], "not a simulation checkpoint"),
        (lambda text: b"\xff\x00\x80", "not a simulation checkpoint"),
        (lambda text: b'{"my": "notes"}', "not a simulation checkpoint"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "version 2.*upgrade"),
        (lambda text: text.replace(b"[[0, 4]]", b"[[0, 5]]"), "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_left_alone(interrupted, path, edit, message):
    contents = edit(path.read_bytes())
    path.write_bytes(contents)
    with pytest.raises(ValueError, match=message):
        rejections(interrupted, checkpoint=path)
    assert path.read_bytes() == contents


def test_an_unwritable_path_fails_before_any_trial(tmp_path):
    trial = Counted()
    with pytest.raises(FileNotFoundError, match="cannot write checkpoint"):
        rejections(trial, checkpoint=tmp_path / "absent" / "run.json")
    assert trial.calls == 0


def test_version_1_files_resume(path):
    # Chunks 0, 1, 4 and 9 are finished. The trial has no bytecode, so any Python recognises it.
    shutil.copy(Path(__file__).with_name("checkpoint-v1.json"), path)
    trial = operator.methodcaller("integers", [10, 30, 3, 9], [31, 31, 10, 10])
    assert rejections(trial, checkpoint=path) == rejections(trial)


def test_chunks_may_finish_in_any_order():
    settings = Settings(395, 10, 0, False, ["posterior"], [0.05])
    tally, left = Tally([], np.zeros((1, 1), int)), set(range(40))
    for number in np.random.default_rng(0).permutation(40).tolist():
        tally = tally.plus(Chunk(number, np.array([[number]]), 0.0))
        left.remove(number)
        assert list(tally.pending(settings)) == sorted(left)
        assert tally.n_trials(settings) == 395 - sum(5 if n == 39 else 10 for n in left)
    assert (tally.finished, tally.rejections.item()) == ([(0, 40)], sum(range(40)))


SCRIPT = """
import os, signal, time, imbstats

def trial(rng, size):
    chunk = rng.bit_generator.seed_seq.spawn_key[0]
    print(chunk, flush=True)
    if os.path.exists("doomed"):
        time.sleep(0.3 * (chunk == 2))  # enough work to be saved
        if chunk == 3:
            os.remove("doomed")
            os.kill(os.getpid(), signal.SIGKILL)
    return rng.binomial(30, 0.7, size), 30, rng.binomial(9, 0.6, size), 9

result = imbstats.simulate(
    trial, 600, vectorized=True, chunk_size=100, rng=3, checkpoint="run.json"
)
print(result.rejections)
"""


def test_a_killed_run_resumes_with_the_same_script_only(tmp_path):
    def run(script):
        (tmp_path / "run.py").write_text(script)
        return subprocess.run(
            [sys.executable, "run.py"], cwd=tmp_path, capture_output=True, text=True
        )

    (tmp_path / "doomed").touch()
    assert run(SCRIPT).returncode == -signal.SIGKILL
    assert "the trial differs" in run(SCRIPT.replace("0.7", "0.8")).stderr
    whole = imbstats.simulate(Counted(), 600, vectorized=True, chunk_size=100, rng=3)
    resumed = run(f"# A comment changes nothing.\n{SCRIPT}")
    assert resumed.stdout.splitlines() == ["3", "4", "5", str(whole.rejections)]
