"""From labels, scores and estimators to counts, and corrections for many tests."""
