"""Lower a convex quadratic function of shares that add up to 1, by moving share between two entries at a time."""

import numpy as np

from agogic.kernels import kernel


@kernel
def pairwise_steps(shares: np.ndarray, slopes: np.ndarray, gram: np.ndarray, count: int) -> None:
    """A change c of the shares adds slopes'c + c' gram c. Both the shares and the slopes are updated in place."""
    for _ in range(count):
        best, worst = 0, -1
        for entry in range(len(shares)):
            if slopes[entry] < slopes[best]:
                best = entry
            if shares[entry] > 0 and (worst < 0 or slopes[entry] > slopes[worst]):
                worst = entry
        fall, curvature = slopes[worst] - slopes[best], gram[best, best] + gram[worst, worst] - 2 * gram[best, worst]
        if fall <= 0:
            return
        step = shares[worst] if fall >= 2 * curvature * shares[worst] else fall / (2 * curvature)
        shares[best] += step
        shares[worst] -= step
        for entry in range(len(shares)):
            slopes[entry] += 2 * step * (gram[best, entry] - gram[worst, entry])
