"""Bird counts from two seasons."""

import numpy as np
import pandas as pd


def season(start, counts):
    days = pd.date_range(start, periods=len(counts), freq="12H")
    return pd.DataFrame({"site": ["marsh", "wood"] * (len(counts) // 2), "birds": counts}, index=days)


def load():
    spring = season("2020-04-01", [12, 7, np.NaN, 9])
    autumn = season("2020-10-01", [4, 3, 6, 1])
    return spring.append(autumn).fillna(method="ffill")
