"""Rebuilds pages/coasts.npz from Natural Earth's land at 1:50 million (public domain), as the npm
package world-atlas has it:

    python tests/calibration/coasts.py land-50m.json
"""

import json
import sys
from pathlib import Path

import numpy as np

from tunesift.pages.places import COASTS, STEPS_TO_A_DEGREE

topology = json.loads(Path(sys.argv[1]).read_bytes())
frame = topology["transform"]
arcs = [np.cumsum(arc, axis=0) * frame["scale"] + frame["translate"] for arc in topology["arcs"]]
rings = []
for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
    for ring in polygon:
        points = np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in ring])
        points[:, 0] = np.unwrap(points[:, 0], period=360)
        points = np.round(points * STEPS_TO_A_DEGREE).astype(np.int32)
        points = points[np.diff(points, axis=0, prepend=points[:1] + 1).any(axis=1)]
        # Antarctica goes round the pole, and so closes on no flat map.
        if len(points) > 3 and points[:, 1].max() > -60 * STEPS_TO_A_DEGREE:
            rings.append(points)
steps = np.diff(np.concatenate(rings), axis=0, prepend=0).T.astype(np.int16)
np.savez_compressed(str(COASTS), steps=steps, sizes=np.array([len(ring) for ring in rings]))
