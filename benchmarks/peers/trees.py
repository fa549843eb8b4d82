"""Time fastcluster on a saved array: FILE.npy METHOD REPEATS.

A vector holds condensed distances; a matrix holds observations, for which the faster of
fastcluster's two routines counts.
"""

import json
import sys
import time

import fastcluster
import numpy as np

values, method, repeats = np.load(sys.argv[1]), sys.argv[2], int(sys.argv[3])
routines = [fastcluster.linkage]
if values.ndim == 2 and method in ("single", "ward", "centroid", "median"):
    routines.append(fastcluster.linkage_vector)

times = []
for routine in routines * repeats:
    began = time.process_time()
    linkage = routine(values, method)
    times.append(time.process_time() - began)

print(json.dumps({"seconds": min(times), "heights": linkage[:, 2].tolist()}))
