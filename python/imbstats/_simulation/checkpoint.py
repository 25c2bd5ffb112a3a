"""The checkpoint file. Its format is specified in docs/simulation.md."""

import hashlib
import json
import os
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .chunks import Settings
from .tally import Tally

FORMAT = "imbstats-simulation"
VERSION = 1

_ADVICE = "Restore them to resume, or name another checkpoint to start afresh."


@dataclass(frozen=True)
class Checkpoint:
    settings: Settings
    trial_ids: list[str]
    tally: Tally

    def require(self, settings: Settings, trial_id: str, path: Path) -> None:
        """Refuse to go on with anything but the run that was saved."""
        wanted = asdict(settings)
        changes = [
            f"{name} was {value} and is now {wanted[name]}"
            for name, value in asdict(self.settings).items()
            if value != wanted[name]
        ]
        if trial_id not in self.trial_ids:
            changes.append(
                "the trial differs (its code, a value that it uses, the version of Python, "
                "or trial_id)"
            )
        if changes:
            raise ValueError(
                f"checkpoint {path} was made with other settings: {'; '.join(changes)}. {_ADVICE}"
            )


def load(path: Path) -> Checkpoint | None:
    """The checkpoint at `path`, or None if there is no such file."""
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise ValueError(f"{path} is not a simulation checkpoint: {error}") from error
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise ValueError(f"{path} is not a simulation checkpoint")
    if record.get("version") != VERSION:
        raise ValueError(
            f"checkpoint {path} has format version {record.get('version')}, and this release "
            f"reads version {VERSION}: upgrade imbstats"
        )
    if record.pop("sha256", None) != _checksum(record):
        raise ValueError(f"checkpoint {path} is damaged: its checksum does not match")
    settings = Settings(**record["settings"] | {"seed": int(record["settings"]["seed"])})
    finished = [(start, stop) for start, stop in record["finished"]]
    tally = Tally(finished, np.array(record["rejections"], np.int64))
    return Checkpoint(settings, record["trial_ids"], tally)


def save(path: Path, checkpoint: Checkpoint) -> None:
    """Replace the file in one step, so that a crash leaves the old state or the new."""
    record = {
        "format": FORMAT,
        "version": VERSION,
        # Many JSON readers would round a 128-bit number.
        "settings": asdict(checkpoint.settings) | {"seed": str(checkpoint.settings.seed)},
        "trial_ids": checkpoint.trial_ids,
        "finished": checkpoint.tally.finished,
        "rejections": checkpoint.tally.rejections.tolist(),
    }
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as file:
            print(json.dumps(record | {"sha256": _checksum(record)}), file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"cannot write checkpoint {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()


def _checksum(record: dict[str, Any]) -> str:
    text = json.dumps(record, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
