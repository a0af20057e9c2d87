"""Bonuses for keeping to another route, or away from it.

A departure has a fixed price, but the error of the gains grows with time. Given long enough, a passage that is only
a little more like the sound would repay any price. So a departure must also gain a share more, second for second.
"""

import numpy as np

from agogic.aligner.route.gains import FrameGains
from agogic.aligner.route.search import HEARD_SHARE, Leaning, RouteFit
from agogic.search.means import running_mean

# As shares of what a frame usually earns:
FOLLOWING_SHARE = 0.2
MISREAD_SHARE = 0.15  # More for a printed score, in which one copy of a passage may be read worse than another.
UNHEARD_SHARE = 0.8  # Where the score rests or is masked, others may well be playing its tunes.
PAUSE_SECONDS = 3.0


def following_share(gains: FrameGains) -> float:
    return FOLLOWING_SHARE + MISREAD_SHARE * gains.score.grid.score.is_printed


def following(fit: RouteFit, gains: FrameGains, least_share: float | None = None) -> Leaning:
    """For a search with these gains, whose frames and slots may differ from the fit's."""
    theirs, audio, least_share = fit.search.gains, gains.audio, least_share or following_share(gains)
    frames = audio.resampled(np.arange(len(fit.gains)), theirs.audio)
    earned = fit.earned[frames]
    # What lies before the first notes that are heard, or after the last, may just as well be other music.
    heard = earned > HEARD_SHARE
    between = np.maximum.accumulate(heard) & np.maximum.accumulate(heard[::-1])[::-1]
    # After a silence, notes that are not heard were more likely skipped.
    drowned = between & (running_mean(audio.hush, audio.frames_in(PAUSE_SECONDS)) < 0.1)
    shares = np.maximum(least_share * (between | ~fit.masked[frames]), drowned * (UNHEARD_SHARE - earned.clip(0)))
    shares *= (1 - audio.hush) * (fit.route.playing & ~fit.rushed)[frames]
    slots = gains.score.grid.slots_at(theirs.score.grid.quarters_at(fit.route.positions[frames] + 0.5))
    return Leaning(slots, shares * gains.usual)


def shunning(fit: RouteFit, frames: np.ndarray, share: float) -> Leaning:
    return Leaning(fit.route.positions, -share * fit.gains.clip(0) * frames)
