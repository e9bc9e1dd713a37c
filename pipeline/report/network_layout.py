"""Where the picture of a network puts its nodes.

Each connected component is laid out by forces (after Fruchterman and Reingold 1991): nodes repel
each other, edges pull their ends together, and the steps shrink until nothing moves. The components
are then packed around the largest. The unit of length is about that of a short edge.
"""

import math

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.runtime.jit import compiled_sums

STEPS = 250
REPELLING_NODES = 1_000  # in a larger component, a sample of this size repels in each step
GRAVITY = 0.35  # holds long chains near the centre
MARGIN = 0.9  # around a component
ASPECT = 1.35  # the width of the picture over its height


@compiled_sums
def relax(x: Floats, y: Floats, ends: Ints) -> None:
    """Move one component's nodes, in place, to where the forces on them balance."""
    count = len(x)
    stride = math.ceil(count / REPELLING_NODES)
    force_x, force_y = np.empty(count), np.empty(count)
    for step in range(STEPS):
        others_x = x[step % stride :: stride].astype(np.float32)
        others_y = y[step % stride :: stride].astype(np.float32)
        for node in range(count):
            here_x, here_y = np.float32(x[node]), np.float32(y[node])
            push_x = push_y = np.float32(0)
            for other in range(len(others_x)):
                dx, dy = here_x - others_x[other], here_y - others_y[other]
                push = np.float32(1) / (dx * dx + dy * dy + np.float32(0.01))
                push_x += dx * push
                push_y += dy * push
            force_x[node] = stride * push_x - GRAVITY * x[node]
            force_y[node] = stride * push_y - GRAVITY * y[node]
        for a, b in ends:
            dx, dy = x[a] - x[b], y[a] - y[b]
            pull = 0.6 * math.sqrt(math.hypot(dx, dy))
            force_x[a] -= dx * pull
            force_y[a] -= dy * pull
            force_x[b] += dx * pull
            force_y[b] += dy * pull
        reach = 0.3 * math.sqrt(count) * (1 - step / STEPS) ** 3 + 0.01
        for node in range(count):
            force = math.hypot(force_x[node], force_y[node]) + 1e-9
            scale = min(0.3, reach / force)
            x[node] += force_x[node] * scale
            y[node] += force_y[node] * scale


def components(count: int, ends: Ints) -> list[tuple[Ints, Ints]]:
    """List each component's nodes and edges, the largest first."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(count, count))
    _, labels = connected_components(links, directed=False)

    def grouped(owners: Ints) -> list[Ints]:
        return np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])

    found = zip(grouped(labels), grouped(labels[ends[:, 0]]), strict=True)
    return sorted(found, key=lambda component: -len(component[0]))


def centres(radii: list[float]) -> list[tuple[float, float]]:
    """Put the first circle in the middle, and spread the others over rings around it."""
    found = [(0.0, 0.0)]
    inner = radii[0]
    while len(found) < len(radii):
        waiting = np.array(radii[len(found) :])
        angles = 2 * np.arcsin(waiting / (inner + waiting))  # that each takes up on this ring
        count = np.searchsorted(np.cumsum(angles), math.tau)
        ring = waiting[:count]
        shares = angles[:count] * math.tau / angles[:count].sum()
        middles = np.cumsum(shares) - shares / 2
        distances = inner + ring
        found += zip(distances * np.cos(middles), distances * np.sin(middles), strict=True)
        inner += 2 * ring.max()
    return found


def layout(count: int, ends: Ints) -> Floats:
    """Give a point for each of `count` nodes. Each row of `ends` is an edge; no node lacks one."""
    points = np.zeros((count, 2))
    if not count:
        return points
    random = np.random.default_rng(0)
    parts = components(count, ends)
    radii = []
    for nodes, edges in parts:
        x, y = random.normal(0, math.sqrt(len(nodes)) / 2, (2, len(nodes)))
        relax(x, y, np.searchsorted(nodes, ends[edges]))
        points[nodes] = np.column_stack([x - (x.min() + x.max()) / 2, y - (y.min() + y.max()) / 2])
        radii.append(float(np.hypot(*points[nodes].T).max()) + MARGIN)
    for (nodes, _), centre in zip(parts, centres(radii), strict=True):
        points[nodes] += centre
    return points * (ASPECT, 1)
