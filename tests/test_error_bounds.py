"""The constants on which the search for the maximum relies; see docs/methods.md."""

import numpy as np
import pytest
from scipy.special import rel_entr


@pytest.mark.parametrize("spacing", [0.155, 0.2, 0.3, 0.5, 0.7, 1.0, 1.25, 1.5])
def test_interpolation_error_formula_covers_the_contour_integral(spacing):
    nodes = (np.arange(12) - 5.5) * spacing
    along = np.linspace(-40, 40, 4001)

    def on_lines(height, x):
        z = along + 1j * height
        integrand = np.abs(np.prod((x - nodes) / (z[:, None] - nodes), axis=1) / (z - x))
        return np.exp(height**2 / 2) / np.pi * np.trapezoid(integrand, along)

    for x in np.linspace(0, spacing / 2, 6):
        bound = min(on_lines(height, x) for height in np.arange(1, 4, 0.1))
        assert bound <= 0.88 * (spacing**2 / (1 + 0.79 * spacing**2)) ** 6


@pytest.mark.parametrize("cells", [16, 17, 64, 1000])
def test_the_nearest_node_is_within_a_sixth_of_the_squared_spacing(cells):
    step = np.pi / cells
    angle = np.linspace(0, np.pi, 200 * cells + 1)[:-1]
    node = (angle // step + 0.5) * step
    divergence = sum(rel_entr(f(angle / 2) ** 2, f(node / 2) ** 2) for f in (np.sin, np.cos))
    assert divergence.max() <= step**2 / 6
