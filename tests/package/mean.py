"""Checks the 4-D mean of an installed ndcl against NumPy: mean.py FILE."""

import sys

import ndcl
import numpy as np

scan = np.asarray(ndcl.load(sys.argv[1]))
padded = np.pad(scan.astype("float32"), 1, constant_values=np.nan)
windows = np.lib.stride_tricks.sliding_window_view(padded, (3,) * 4)
error = abs(ndcl.mean(scan, size=3) - np.nanmean(windows, (4, 5, 6, 7))).max()
assert error < 1e-5 * scan.max(), error
print(f"the mean is right on {ndcl.devices()[0].name}")
