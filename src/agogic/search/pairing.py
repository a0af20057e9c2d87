"""Pair the items of two sequences, keeping the order of both, for the greatest gain."""

import numpy as np

from agogic.kernels import kernel


def best_pairs(firsts: np.ndarray, seconds: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Of these possible pairs, the indices of those to take, in order. Each item is in at most one."""
    # With each first item's pairs in falling order, none of them can build on another.
    order = np.lexsort((-seconds, firsts))
    totals, before = np.zeros(len(order) + 1), np.zeros(len(order) + 1, np.int64)
    tree = np.zeros(seconds.max(initial=0) + 2, np.int64)
    _chain(seconds[order].astype(np.int64), gains[order].astype(float), totals, before, tree)
    taken, pair, links = [], int(totals.argmax()), before.tolist()
    while pair:
        taken.append(pair - 1)
        pair = links[pair]
    return order[taken[::-1]]


@kernel
def _chain(seconds: np.ndarray, gains: np.ndarray, totals: np.ndarray, before: np.ndarray, tree: np.ndarray) -> None:
    """Pairs count from 1, and 0 is none. `tree` is a Fenwick tree of the best chain up to each second item."""
    for pair in range(1, len(totals)):
        node, best = seconds[pair - 1], 0
        while node > 0:
            best = tree[node] if totals[tree[node]] > totals[best] else best
            node &= node - 1
        totals[pair], before[pair] = totals[best] + gains[pair - 1], best
        node = seconds[pair - 1] + 1
        while node < len(tree):
            if totals[pair] > totals[tree[node]]:
                tree[node] = pair
            node += node & -node
