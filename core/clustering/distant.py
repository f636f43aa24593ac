"""Small groups far from all other points. They have too few neighbours or landmarks of their own for the graph."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from svdlab.core.arrays import Array
from svdlab.core.clustering.neighbours import PIECE_WORK, nearest, squared_distances
from svdlab.progress import Progress, silent

LEAST_ROWS = 3  # fewer are outliers
MOST_CANDIDATES = 2000
# A candidate reaches this many robust deviations farther than usual, on a log scale, to find its neighbours.
UNUSUAL = 3
# Within a group, points are at most this share of their reach apart.
COMPACT = 0.7


def distant_groups(points: Array, reach: Array, nodes: Array, parts: Array, progress: Progress = silent) -> Array:
    """Give each point the number of its distant group, from 1 for the largest, or 0.

    `reach` is each point's distance to the last of its neighbours, and `parts` each node's connected component.
    """
    logs, found = np.log(reach), np.zeros(len(points), np.int32)
    unusual = np.flatnonzero(logs > np.median(logs) + UNUSUAL * 1.4826 * np.median(np.abs(logs - np.median(logs))))
    most = min(MOST_CANDIDATES, int((10 * PIECE_WORK / points.shape[1]) ** 0.5))
    rows = unusual[np.argsort(-reach[unusual], kind="stable")[:most]]
    if len(rows) < LEAST_ROWS:
        return found
    apart = np.sqrt(np.vstack([squares for _, squares in squared_distances(points[rows])]))
    groups = connected_components(apart < COMPACT * np.minimum.outer(reach[rows], reach[rows]), directed=False)[1]
    sizes = np.bincount(groups)
    for done, group in enumerate(np.argsort(-sizes, kind="stable")[: np.sum(sizes >= LEAST_ROWS)]):
        progress(done, len(sizes))
        members = rows[groups == group]
        if _is_distant(points[members], float(reach[members].min()), nodes, parts):
            found[members] = found.max() + 1
    return found


def _is_distant(group: Array, reach: float, nodes: Array, parts: Array) -> bool:
    """Tell whether the gap around a group is wider than the group itself, and than the nearest part of the graph."""
    centre = group.mean(axis=0)
    radius, distances = np.linalg.norm(group - centre, axis=1).max(), np.linalg.norm(nodes - centre, axis=1)
    outside = distances > radius * (1 + 1e-9) + 1e-9 * reach
    if not outside.any():
        return False
    closest = np.flatnonzero(outside)[np.argmin(distances[outside])]
    part = nodes[outside & (parts == parts[closest])]
    gap = nearest(group, nodes[[closest]], 1)[0].item()
    return bool(gap > max(1.5 * radius, 1.5 * np.median(np.linalg.norm(part - np.median(part, axis=0), axis=1))))
