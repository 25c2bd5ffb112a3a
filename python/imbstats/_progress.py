"""The progress bar."""

from typing import Any

from ._extras import needs_extra


def progress_bar(total: int, unit: str, show: bool | None, done: int = 0) -> Any:
    """A tqdm bar. With ``show=None`` it is drawn on a terminal only."""
    with needs_extra("simulation"):
        from tqdm import tqdm

    # tqdm's monitor thread would outlive the call.
    bar = type("Bar", (tqdm,), {"monitor_interval": 0})
    return bar(
        total=total,
        initial=done,
        unit=unit,
        unit_scale=total >= 10_000,
        miniters=1,
        leave=None,
        disable=None if show is None else not show,
    )
