"""The first stage: what was played, in what order, in what key, and roughly when."""

from collections.abc import Sequence
from dataclasses import replace

from agogic.aligner.evidence import Evidence
from agogic.aligner.route.anchors import pins_on, refuse_anchor
from agogic.aligner.route.departures import fit_route
from agogic.aligner.route.passages import PlayedPassages, passages_of
from agogic.methods.base import Anchor
from agogic.score.model import Score


def find_passages(score: Score, evidence: Evidence, anchors: Sequence[Anchor]) -> PlayedPassages | None:
    """None if nothing of the score is heard."""
    # The anchors steer the search only if the route does not pass them by itself.
    for steering, may_leap in (((), True), (anchors, True), (anchors, False)):
        played = passages_of(fit_route(score, evidence, anchors=steering, may_leap=may_leap))
        pins = pins_on(played, anchors)
        if len(pins) == len(anchors):
            return played and replace(played, pins=pins)
    refuse_anchor(anchors[len(pins)])
