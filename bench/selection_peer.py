"""Times one peer for bench/selection.py, in the peer's own environment.

python selection_peer.py PEER FITS.npz    prints JSON
"""

import json
import sys
import time

import numpy as np

L1_RATIO = 0.5
ACCURACY = 1e-4


def standardised(X):
    return np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))


def objectives(Z, y, penalties, coef, intercept):
    predictor = coef @ Z.T + intercept[:, None]
    penalty = L1_RATIO * abs(coef).sum(axis=1) + (1 - L1_RATIO) / 2 * (coef**2).sum(axis=1)
    return (np.logaddexp(0, predictor) - y * predictor).mean(axis=1) + penalties * penalty


def solve_with_glmnet(Z, y, penalties, tolerance):
    from glmnetrs import glmnet

    options = {"alpha": L1_RATIO, "lambda_": penalties, "standardize": False}
    start = time.perf_counter()
    path = glmnet(Z, y, family="binomial", thresh=tolerance, maxit=10**7, **options)
    return time.perf_counter() - start, path.beta.T, path.a0


def solve_with_adelie(Z, y, penalties, tolerance):
    import adelie

    options = {"alpha": L1_RATIO, "lmda_path": penalties, "early_exit": False}
    start = time.perf_counter()
    state = adelie.grpnet(
        Z, adelie.glm.binomial(y), tol=tolerance, irls_tol=tolerance, progress_bar=False, **options
    )
    return time.perf_counter() - start, state.betas.toarray(), state.intercepts


def main(peer, file):
    solve = {"glmnet-rs": solve_with_glmnet, "adelie": solve_with_adelie}[peer]
    data = np.load(file)
    X, y = data["X"], data["y"].astype(float)
    fits = [
        (standardised(X[rows]), y[rows], penalties[penalties > 0])
        for rows, penalties in zip(data["rows"], data["penalties"], strict=True)
    ]

    def run(tolerance):
        solutions = [solve(*fit, tolerance) for fit in fits]
        values = [objectives(*fit, *found[1:]) for fit, found in zip(fits, solutions, strict=True)]
        return sum(found[0] for found in solutions), np.concatenate(values)

    # The peer runs at the loosest of its tolerances that gives the accuracy.
    minima = run(1e-11)[1]
    for tolerance in 10.0 ** np.arange(-1, -11.5, -0.5):
        seconds, values = run(tolerance)
        if (values / minima - 1).max() <= ACCURACY:
            break
    seconds = min(seconds, run(tolerance)[0])
    print(json.dumps({"seconds": seconds, "tolerance": tolerance, "minima": minima.tolist()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
