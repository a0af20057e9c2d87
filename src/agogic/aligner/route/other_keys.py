"""Does the key change on the way, as in a last verse that is sung higher?"""

from dataclasses import replace

import numpy as np

from agogic.aligner.route.key_and_tempo import SLOPES
from agogic.aligner.route.search import HEARD_SHARE, RouteFit, RouteSearch
from agogic.aligner.route.windows import Windows
from agogic.search.means import running_mean
from agogic.threads import in_parallel

SLIPS = 0, -2, -1, 1, 2, 3, 4, 5  # Semitones from the main key.
SOLO_SLIPS = tuple(range(-9, 10))
POOR_SECONDS = 4.0  # Sound is unexplained if the notes are hardly heard for this long.
STATES = 500_000


def with_other_keys(search: RouteSearch, fit: RouteFit) -> RouteSearch:
    """Add each key that suits some of what this route leaves unexplained better than the main key does."""
    if search.solo:
        return replace(search, slips=SOLO_SLIPS)
    gains, resting = search.gains, fit.route.playing & fit.search.gains.score.tacet[fit.route.positions]
    poor = (fit.gains < HEARD_SHARE * np.median(fit.gains[fit.in_notes] if len(fit.in_notes) else 1)) & ~resting
    unexplained = running_mean(poor * (1 - gains.audio.hush), gains.audio.frames_in(POOR_SECONDS / 2)) > 0.5
    if not unexplained.any():
        return search
    windows = Windows(gains.audio, gains.score, gains.weights, gains.transposition, unexplained, STATES)
    fits = in_parallel(lambda slip: windows.fits(gains.score, gains.transposition + slip, SLOPES[3:-3]), SLIPS)
    return replace(search, slips=tuple(sorted({0, *(SLIPS[best] for best in np.max(fits, axis=2).argmax(axis=0))})))
