"""The first stage: what was played, in what order, in what key, and roughly when."""

from collections.abc import Sequence
from dataclasses import replace

from agogic.aligner.evidence import Evidence
from agogic.aligner.route.anchors import pins_on, refuse_anchor, unmet_anchor
from agogic.aligner.route.fitting import fine_route, first_route, rough_route
from agogic.aligner.route.key_and_tempo import guess_key_and_tempo
from agogic.aligner.route.other_keys import with_other_keys
from agogic.aligner.route.passages import PlayedPassages, passages_of
from agogic.aligner.route.rivals import find_rivals
from agogic.aligner.route.teaching import taught_search
from agogic.methods.base import Anchor
from agogic.score.model import Score


def find_passages(score: Score, evidence: Evidence, anchors: Sequence[Anchor]) -> PlayedPassages:
    # A recording may run on past the chosen measures, and only the rest of the score can explain what it plays there.
    context = score.context or score
    guesses = guess_key_and_tempo(context, evidence)
    first = first_route(context, evidence, guesses)
    search = with_other_keys(taught_search(first), first)
    # The anchors steer the search only if the route does not pass them by itself. A mark asks for a leap.
    trials = [((), True), (anchors, True), (anchors, False)]
    for steering, may_leap in trials[1:2] if any(anchor.mark for anchor in anchors) else trials:
        if not steering and guesses[0].is_clear and first.is_plain and search.slips == (0,):
            rough, whole = first, search
        else:
            rough = rough_route(replace(search, anchors=steering, may_leap=may_leap))
            whole = taught_search(rough)
        fine = fine_route(rough, whole)
        played = passages_of(fine, score)
        if (unmet := unmet_anchor(played, anchors)) is None:
            rivals = find_rivals(fine, replace(whole, anchors=anchors))
            return replace(played, pins=pins_on(played, anchors), rivals=rivals)
        missed = unmet
    refuse_anchor(missed)
