"""Sparse regularised logistic regression with subsampling, as a scikit-learn selector."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from .._progress import progress_bar
from . import _checks
from ._calibration import calibrate, plan_decoys
from ._stability import stability_index


class SRLRS(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Stable variable selection for two imbalanced classes (Fu, Xu, Zhang and Yi, 2017).

    On each subsample, the penalty of an elastic-net logistic regression is chosen by
    cross-validation within each class. Variables are ranked by the share of subsamples whose
    model holds them. The smaller class is the positive one.

    Parameters
    ----------
    l1_ratio : float or list of float, default 0.5
        From 0.001 (nearly ridge) to 1 (lasso). A list, of up to 100, is tuned over.
    n_subsamples : int, default 100
        At most a million, and at most 2 billion over the number of columns.
    cv : int, default 5
        Folds. Each class needs this many cases, and at least four. A subsample with fewer
        cases of a class has one fold for each.
    scoring : {"average_precision", "roc_auc"}, default "average_precision"
        What the penalty is chosen by.
    subsampling : {"lho-loo", "halves"}, default "lho-loo"
        Leave out half of the majority and one minority case, or draw complementary halves of
        both classes.
    threshold : float, optional
        The least frequency that is selected. By default it is calibrated on decoy columns.
    n_jobs : int, optional
        Threads: one by default, and -1 for all cores. The result does not depend on it.
    random_state : int, RandomState or Generator, optional
    max_false_selections : float, default 1.0
        How many variables unrelated to the label the calibrated threshold may select, on
        average. At least 0.01.
    n_penalties, min_penalty_ratio, tol, max_iter
        As in `logistic_path`.
    progress : bool, default False
        Show a progress bar.

    Attributes
    ----------
    frequencies_ : ndarray of shape (n_features,)
    threshold_ : float
    entry_points_ : ndarray of shape (n_features,)
        The penalty, over the largest, at which each variable enters the path of all the rows,
        or zero. It breaks ties between frequencies.
    min_entry_point_ : float
        Zero, unless even a calibrated threshold of 1 is too lenient. Then a selected variable
        also needs this entry point.
    ranking_ : ndarray of shape (n_features,)
        1 for the first variable by frequency, then by entry point.
    supports_ : ndarray of shape (n_subsamples, n_features)
        What each subsample selected.
    stability_ : float
        Their `stability_index`.
    penalties_, l1_ratios_, cv_scores_ : ndarray of shape (n_subsamples,)
        What each subsample chose, and its mean score over the folds.
    n_iter_ : int
        The most iterations that any one penalty took.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Only if ``X`` has column names.

    Examples
    --------
    >>> import numpy as np
    >>> from imbstats.selection import SRLRS
    >>> X = np.random.default_rng(0).normal(size=(200, 50))
    >>> y = np.arange(200) < 20
    >>> X[y, :3] += 1.5
    >>> selector = SRLRS(random_state=0).fit(X, y)
    >>> selector.get_support()[:3]
    array([ True,  True,  True])
    """

    def __init__(
        self,
        l1_ratio: float | Sequence[float] = 0.5,
        n_subsamples: int = 100,
        cv: int = 5,
        scoring: Literal["average_precision", "roc_auc"] = "average_precision",
        subsampling: Literal["lho-loo", "halves"] = "lho-loo",
        threshold: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        max_false_selections: float = 1.0,
        n_penalties: int = 100,
        min_penalty_ratio: float = 0.01,
        tol: float = 1e-4,
        max_iter: int = 100_000,
        progress: bool = False,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.n_subsamples = n_subsamples
        self.cv = cv
        self.scoring = scoring
        self.subsampling = subsampling
        self.threshold = threshold
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.max_false_selections = max_false_selections
        self.n_penalties = n_penalties
        self.min_penalty_ratio = min_penalty_ratio
        self.tol = tol
        self.max_iter = max_iter
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Measure the selection frequencies and set the threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite and dense, with at most 10 million rows and columns.
        y : array-like of shape (n_samples,)
            Two classes.
        """
        job = self._job()
        count = job["n_subsamples"]
        # Validation records the columns. It does so on a stand-in, so that a fit that fails or
        # is interrupted leaves the last one whole.
        columns = SRLRS()
        features, labels = _checks.read_data(
            partial(validate_data, columns), X, y, f"{count:,} subsamples", count
        )
        _checks.check_finite(features, getattr(columns, "feature_names_in_", None))
        minority = _minority(labels, job["n_folds"], features.shape[1])
        with _reporter(self.progress, count) as report:
            result = _core.selection.select(features, minority, report=report, **job)
        failures = count - np.count_nonzero(result["converged"])
        if failures or not result["entries_converged"]:
            where = f"{failures} of {count} subsamples" if failures else "the path of all rows"
            warnings.warn(
                f"in {where} a fit did not converge in {self.max_iter} iterations: "
                "raise max_iter or tol",
                ConvergenceWarning,
                stacklevel=2,
            )
        validate_data(self, X, skip_check_array=True, y=y)
        self._record(result, job["allowed_decoys"])
        return self

    def _job(self) -> dict[str, Any]:
        """The parameters, checked, as the kernel takes them."""
        ratios = np.atleast_1d(np.asarray(self.l1_ratio, dtype=object))
        if not 1 <= len(ratios) <= 100:
            raise ValueError(f"l1_ratio must hold 1 to 100 numbers, not {len(ratios)}")
        if self.threshold is not None:
            _checks.number("threshold", self.threshold, 0, 1)
        allowance = _checks.number("max_false_selections", self.max_false_selections, 0.01, 1e7)
        copies, allowed = plan_decoys(allowance)
        tol, max_iter = _checks.check_convergence(self.tol, self.max_iter)
        if self.n_jobs is not None and not _checks.whole_number("n_jobs", self.n_jobs, -1024, 1024):
            raise ValueError("n_jobs, the number of workers, must not be 0")
        return {
            "l1_ratios": [_checks.check_l1_ratio(ratio) for ratio in ratios],
            "fractions": _checks.penalty_fractions(self.n_penalties, self.min_penalty_ratio),
            "roc_auc": _is_second("scoring", self.scoring, "average_precision", "roc_auc"),
            "halves": _is_second("subsampling", self.subsampling, "lho-loo", "halves"),
            "n_folds": _checks.whole_number("cv", self.cv, 2, _checks.MAX_SIDE),
            "n_subsamples": _checks.whole_number("n_subsamples", self.n_subsamples, 1, 10**6),
            "n_decoys": copies if self.threshold is None else 0,
            "allowed_decoys": allowed,
            "tol": tol,
            "max_iter": max_iter,
            "workers": effective_n_jobs(self.n_jobs),
            "seed": draw_seed(self.random_state),
        }

    def _record(self, result: dict[str, Any], allowed_decoys: int) -> None:
        self.supports_ = result["supports"]
        self.frequencies_ = self.supports_.mean(axis=0)
        self.stability_ = stability_index(self.supports_) if len(self.supports_) > 1 else math.nan
        self.entry_points_ = result["entry_points"]
        self.ranking_ = np.argsort(np.lexsort((-self.entry_points_, -self.frequencies_))) + 1
        self.penalties_ = result["penalties"]
        self.l1_ratios_ = result["l1_ratios"]
        self.cv_scores_ = result["scores"]
        self.n_iter_ = int(result["iterations"].max())
        if self.threshold is None:
            self.threshold_, self.min_entry_point_ = calibrate(result, allowed_decoys)
        else:
            self.threshold_, self.min_entry_point_ = float(self.threshold), 0.0

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        frequent = self.frequencies_ >= self.threshold_
        return np.asarray(frequent & (self.entry_points_ >= self.min_entry_point_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)  # The one way to say "binary".
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def draw_seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    return int(check_random_state(random_state).randint(2**63, dtype=np.uint64))


def _is_second(name: str, value: object, first: str, second: str) -> bool:
    if not isinstance(value, str) or value not in (first, second):
        raise ValueError(f"{name} must be {first!r} or {second!r}, not {value!r}")
    return value == second


def _minority(labels: NDArray[Any], n_folds: int, n_features: int) -> NDArray[np.bool_]:
    classes, second = _checks.two_classes(labels)
    rarer = int(2 * second.sum() <= len(second))
    minority = second if rarer else ~second
    if minority.sum() < max(n_folds, 4):
        raise ValueError(
            f"too few minority cases for {n_folds} folds: class {classes.tolist()[rarer]!r} has "
            f"{minority.sum()} and needs {max(n_folds, 4)} "
            f"(n_samples={len(labels)}, n_features={n_features})"
        )
    return minority


@contextmanager
def _reporter(shown: bool, total: int) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield lambda done: None
        return
    with progress_bar(total, "subsample", show=True) as bar:
        yield lambda done: bar.update(done - bar.n)
