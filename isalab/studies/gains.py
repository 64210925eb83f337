"""How much faster one build is than another, as all the papers reckon it."""

import numpy as np
import pandas as pd

GAIN = "gain (%)"


def gain_of(old: "pd.Series[float]", new: "pd.Series[float]") -> "pd.Series[float]":
    """Old cycles over new cycles, less one, in per cent."""
    return 100 * (old.astype(float) / new.astype(float) - 1)


def geometric_mean(gains: "pd.Series[float]") -> float:
    """That of the speed-ups, again as a gain in per cent."""
    return float(100 * np.expm1(np.log1p(gains / 100).mean()))
