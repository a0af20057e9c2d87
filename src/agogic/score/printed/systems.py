"""From a page's staves to its systems, in reading order, each with its barlines and its staves' symbols."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from agogic.score.model import Box
from agogic.score.printed.network import find_symbols
from agogic.score.printed.scan import Scan
from agogic.score.printed.staves import MARGIN_SPACES, Staff, find_staves, ink_at, overlap
from agogic.score.printed.symbols import CLEFS, SINGLE, Kind, likely

SAME_BARLINE_SPACES = 1.0
STEM_SPACES = 0.9  # An upright this near the middle of a notehead is more likely its stem.
UNSEEN, SURE_NATS = 0.015, 2.0  # The probability of a barline where none was seen, and the log odds of a sure one.
FARTHEST_SPACES = 26  # Between the middle lines of two staves of one system.
BOLDEST_LINE_PIXELS = 2.6
NARROWEST_SHARE = 0.15  # Of the page, for its widest staff.
HEADING_SPACES = 7  # A staff's first clef lies no further in.


class Barline(NamedTuple):
    x: float
    nats: float  # The log odds that it is one.
    weight: int = SINGLE
    closes_repeat: float = 0.0  # Probabilities.
    opens_repeat: float = 0.0


class Line(NamedTuple):
    """A staff and what is on it. The symbols' x is in pixels of the scan."""

    staff: Staff
    symbols: np.ndarray

    @property
    def has_clef(self) -> bool:
        return bool((likely(self.symbols, *CLEFS)["x"] < self.staff.left + HEADING_SPACES * self.staff.space).any())


@dataclass(frozen=True, eq=False)
class System:
    """Its x is in spaces, and is the same in all staves for what sounds together, however the page leans."""

    left: float
    right: float
    staves: list[np.ndarray]  # Of SYMBOL, from the top down.
    barlines: list[Barline]
    faint_barlines: list[Barline]  # More likely not to be any.
    page: int
    # For each staff, shaped (3, 2, points): at `xs`, the x and y on the page of its top, middle and bottom lines.
    outlines: list[np.ndarray]
    xs: np.ndarray

    def point(self, staff: int, x: float, step: float) -> tuple[float, float]:
        """In fractions of the page."""
        top, middle, bottom = (
            np.array([np.interp(x, self.xs, axis) for axis in line]) for line in self.outlines[staff]
        )
        across, down = middle + step / 8 * (top - bottom)
        return float(across), float(down)

    def box(self, left: float, right: float) -> Box:
        """Through the middle of each side, so that the boxes of a leaning page do not overlap."""
        corners = np.array([[self.point(staff, x, step) for x in (left, right)] for staff, step in ((0, 4), (-1, -4))])
        sides = np.r_[corners.mean(axis=0), corners.mean(axis=1)]
        return Box(self.page, *np.r_[sides.min(axis=0), sides.max(axis=0)].clip(0, 1).round(4).tolist())


def find_systems(scan: Scan) -> list[System]:
    lines = _lines(scan)
    if lines and np.mean([line.has_clef for line in lines]) < 0.4:
        turned = scan.upside_down()
        others = _lines(turned)
        if sum(line.has_clef for line in others) > 2 * sum(line.has_clef for line in lines):
            scan, lines = turned, others
    if not any(line.has_clef for line in lines):
        return []
    groups = _without_asides(_grouped(lines, np.asarray(scan.ink)))
    return [_system(group, scan) for group in _in_reading_order(groups)]


def _lines(scan: Scan) -> list[Line]:
    lines, staves, ink = [], find_staves(scan.ink), scan.ink
    # Hatching in a picture may pass for a short staff.
    if max((staff.width for staff in staves), default=0) < NARROWEST_SHARE * ink.width:
        return []
    if (excess := np.median([staff.line_pixels(np.asarray(ink)) for staff in staves[:4]]) - BOLDEST_LINE_PIXELS) > 0:
        ink = Image.blend(ink, ink.filter(ImageFilter.MinFilter(3)), min(excess / 1.5, 0.85))  # The ink has spread.
    for staff in staves:
        symbols = _without_heads_before_clef(find_symbols(staff.strip(ink)))
        symbols["x"] = staff.x_of(symbols["x"])
        lines.append(Line(staff, symbols))
    return [line for line in lines if line.has_clef or len(likely(line.symbols, Kind.HEAD, Kind.REST)) > 2]


def _without_heads_before_clef(symbols: np.ndarray) -> np.ndarray:
    """A thick bracket may pass for a chord, and the key signature would then seem to stand among the notes."""
    clefs = likely(symbols, *CLEFS)["x"]
    opening = clefs[clefs < MARGIN_SPACES + HEADING_SPACES][:1]
    sounding = (symbols["kind"] == Kind.HEAD) | (symbols["kind"] == Kind.REST)
    return symbols[~(sounding & (symbols["x"] < opening.max(initial=0)))]


def _grouped(lines: list[Line], ink: np.ndarray) -> list[list[Line]]:
    """Where the line that joins two staves has faded, they may still make a system like the page's others."""
    groups = _merged([[line] for line in lines], lambda upper, lower: _play_together(upper[-1], lower[0], ink))
    usual = np.percentile([len(group) for group in groups for _ in group], 50, method="higher")

    def complete_each_other(upper: list[Line], lower: list[Line]) -> bool:
        shared, counts = _inner_barlines(upper[-1], lower[0])
        sizes = len(upper), len(lower)
        return min(sizes) == 1 and sum(sizes) <= usual and len(shared) > 0.7 * max(*counts, 1)

    return _merged(groups, complete_each_other)


def _merged(groups: list[list[Line]], belong: Callable[[list[Line], list[Line]], bool]) -> list[list[Line]]:
    """Join each group to the one just above it, if they belong together."""
    merged: list[list[Line]] = []
    for group in groups:
        staff = group[0].staff
        x = (staff.left + staff.right) / 2
        above = [other for other in merged if overlap(other[-1].staff, staff) > 0.5]
        nearest = max(above, key=lambda other: float(other[-1].staff.y(x)), default=None)
        is_near = nearest and staff.y(x) - nearest[-1].staff.y(x) < FARTHEST_SPACES * staff.space
        if nearest and is_near and belong(nearest, group):
            nearest += group
        else:
            merged.append(list(group))
    return merged


def _inner_barlines(upper: Line, lower: Line) -> tuple[np.ndarray, list[int]]:
    """Those that they share, and how many each has. Any two staves share their ends."""
    start = max(upper.staff.left, lower.staff.left) + 6 * upper.staff.space
    stop = min(upper.staff.right, lower.staff.right) - 3 * upper.staff.space
    pairs, xs = _shared_barlines(upper, lower), [likely(line.symbols, Kind.BARLINE)["x"] for line in (upper, lower)]
    return pairs[(start < pairs[:, 0]) & (pairs[:, 0] < stop)], [int(np.sum((start < x) & (x < stop))) for x in xs]


def _play_together(upper: Line, lower: Line, ink: np.ndarray) -> bool:
    """A line joins them at the left or at the barlines. The more barlines they share, the fainter it may be."""
    shared, counts = _inner_barlines(upper, lower)
    if min(counts) > 1 and len(shared) < 0.4 * min(counts):
        return False

    def joined(top_x: float, bottom_x: float, reach_spaces: float) -> float:
        top, bottom = upper.staff.point(top_x, -4.6), lower.staff.point(bottom_x, 4.6)
        return _inked_share(ink, top, bottom, reach_spaces * max(upper.staff.space, lower.staff.space))

    lean = float(np.median(np.diff(shared))) if len(shared) else 0.0
    # A staff may seem to start too early, in a brace or a name, or too late, where it has faded.
    at_left = max(joined(x, x + lean, 2) for x in (upper.staff.left, lower.staff.left - lean))
    through = np.median([joined(top, bottom, 0.3) for top, bottom in shared.tolist()] or 0.0)
    return bool(max(at_left, through) > (0.55 if len(shared) > max(0.75 * max(counts), 1) else 0.85))


def _inked_share(ink: np.ndarray, top: tuple[float, float], bottom: tuple[float, float], reach_pixels: float) -> float:
    """Along the best straight line whose ends lie near these two points."""
    along = np.linspace(0, 1, 40)[:, None, None]
    x = top[0] + along * (bottom[0] - top[0] + np.arange(-4, 5, 2)) + np.arange(-reach_pixels, reach_pixels)[:, None]
    y = top[1] + along * (bottom[1] - top[1])
    return float((np.maximum(ink_at(ink, x, y), ink_at(ink, x + 1, y)) > 50).mean(axis=0).max())


def _shared_barlines(upper: Line, lower: Line) -> np.ndarray:
    """The x of each in the one and in the other."""
    ours, theirs = (likely(line.symbols, Kind.BARLINE, least=0.3)["x"] for line in (upper, lower))
    space, offsets = upper.staff.space, theirs - ours[:, None]
    near = offsets[np.abs(offsets) < 2 * space]
    if not len(near):
        return np.zeros((0, 2))
    lean = near[np.argmin([np.minimum(np.abs(near - one), space).sum() + 0.1 * abs(one) for one in near])]
    above, below = np.nonzero(np.abs(offsets - lean) < 0.7 * space)
    return np.c_[ours[above], theirs[below]]


def _without_asides(groups: list[list[Line]]) -> list[list[Line]]:
    """An ossia is shorter than its system, and a footnote's example is small and short."""
    widths = [max(line.staff.width for line in group) for group in groups]
    spaces = [max(line.staff.space for line in group) for group in groups]
    usual = int(np.argmax([width * len(group) for width, group in zip(widths, groups, strict=True)]))
    kept = []
    for group, width, space in zip(groups, widths, spaces, strict=True):
        is_lesser = space < 0.87 * spaces[usual] or not any(line.has_clef for line in group)
        if not (is_lesser and width < 0.7 * widths[usual] and len(group) <= len(groups[usual])):
            kept.append([line for line in group if line.staff.width > 0.6 * width or line.staff.space > 0.9 * space])
    return kept


def _in_reading_order(groups: list[list[Line]]) -> list[list[Line]]:
    """The left page of an open book comes before the right one."""
    lefts, rights = np.array([(group[0].staff.left, group[0].staff.right) for group in groups]).T
    inset = 0.1 * (rights - lefts)
    for gutter in np.sort(rights - inset):
        before = rights - inset <= gutter
        if not before.all() and (lefts + inset)[~before].min() > gutter:
            widths = rights - lefts
            # A sliver of the facing page may have come into the picture.
            sides = [side for side in (before, ~before) if side.sum() < 2 or widths[side].max() > widths.max() / 2]
            return [group for side in sides for group in _in_reading_order(list(compress(groups, side)))]
    rows: list[list[list[Line]]] = []
    for group in groups:
        staff, last = group[0].staff, rows[-1][-1][-1].staff if rows else None
        if last and overlap(staff, last) < 0.1 and staff.y(staff.left) < last.y(last.right, -4):
            rows[-1].append(group)
        else:
            rows.append([group])
    return [group for row in rows for group in sorted(row, key=lambda group: group[0].staff.left)]


def _system(lines: list[Line], scan: Scan) -> System:
    space = max(line.staff.space for line in lines)
    left, right = min(line.staff.left for line in lines), max(line.staff.right for line in lines)
    xs = np.linspace(left - 2 * space, right + 2 * space, 24)
    own_xs = [xs]  # In each staff, those that lie under the top staff's.
    for upper, lower in pairwise(lines):
        pairs = _shared_barlines(upper, lower)
        leans = np.interp(own_xs[-1], pairs[:, 0], pairs[:, 1] - pairs[:, 0]) if len(pairs) else 0 * xs
        own_xs.append(own_xs[-1] + np.polyval(np.polyfit(xs, leans, 1), xs))
    staves, outlines, ends = [], [], []
    for line, own in zip(lines, own_xs, strict=True):
        staves.append(symbols := line.symbols.copy())
        symbols["x"] = np.interp(symbols["x"], own, xs) / space
        ends.append(np.interp([line.staff.left, line.staff.right], own, xs) / space)
        outlines.append(np.array([scan.on_page(own, line.staff.y(own, step)) for step in (4, 0, -4)]))
    spans = np.array(ends)
    start, stop = np.percentile(spans[:, 0], 50, method="lower"), np.percentile(spans[:, 1], 50, method="higher")
    ink = np.asarray(scan.ink)

    def crossings(x: float) -> list[float]:
        at = (float(np.interp(x * space, xs, own)) for own in own_xs)
        points = [line.staff.point(own, step) for line, own in zip(lines, at, strict=True) for step in (4, -4)]
        return [_inked_share(ink, top, bottom, 0.5 * space) for top, bottom in pairwise(points)]

    barlines = _barlines(staves, spans, crossings)
    seen, faint = ([one for one in barlines if (one.nats > 0) == side] for side in (True, False))
    return System(float(start), float(stop), staves, seen, faint, scan.page, outlines, xs / space)


def _barlines(staves: list[np.ndarray], spans: np.ndarray, crossings: Callable[[float], list[float]]) -> list[Barline]:
    """Those on which the staves agree: a stem may pass for one in a single staff. `crossings` gives, at an x, how
    much of each staff, and of each gap between them, is inked."""
    candidates = list(_candidates(staves, spans))
    if not candidates:
        return []
    nats = np.array([barline.nats for barline in candidates])
    # Wherever the sure barlines run, a doubtful one must run too.
    if (nats > SURE_NATS).any():
        shares = np.array([crossings(barline.x) for barline in candidates])
        through = np.median(shares[nats > SURE_NATS], axis=0) > 0.9
        if through.any():
            weakest = np.percentile(shares[:, through], 20, axis=1, method="lower")
            nats += np.interp(weakest, (0.6, 0.97), (-1.5 * SURE_NATS, 0.5 * (through.sum() > 2)))
    barlines: list[Barline] = []
    for index in np.argsort(-nats)[: np.sum(nats > -2 * SURE_NATS)]:
        barline = candidates[index]._replace(nats=float(nats[index]))
        if all(abs(barline.x - other.x) > 2 * SAME_BARLINE_SPACES for other in barlines):
            barlines.append(barline)
    return sorted(barlines)


def _candidates(staves: list[np.ndarray], spans: np.ndarray) -> Iterator[Barline]:
    """Each with the mean of its staves' log odds."""
    found = [likely(symbols, Kind.BARLINE, least=0) for symbols in staves]
    owners, seen = np.repeat(np.arange(len(staves)), [len(each) for each in found]), np.concatenate(found)
    heads = np.concatenate([likely(symbols, Kind.HEAD, least=0.8)["x"] for symbols in staves])
    free = np.ones(len(seen), bool)
    for index in np.argsort(-seen["probability"]):
        if not free[index]:
            continue
        same = free & (np.abs(seen["x"] - seen["x"][index]) < SAME_BARLINE_SPACES)
        free &= ~same
        votes, members = np.full(len(staves), UNSEEN), seen[same]
        np.maximum.at(votes, owners[same], members["probability"].clip(max=0.995))
        weights = members["probability"] / members["probability"].sum()
        x = float(weights @ members["x"])
        votes = votes[((spans[:, 0] - 2 < x) & (x < spans[:, 1] + 2)) | (votes > UNSEEN)]
        touching = min(np.sum(np.abs(heads - x) < STEM_SPACES), 2)
        repeats = (float(weights @ members[name][:, 1]) for name in ("closes_repeat", "opens_repeat"))
        nats = float(np.log(votes / (1 - votes)).mean() - SURE_NATS * touching / len(staves))
        yield Barline(x, nats, int((weights @ members["weight"]).argmax()), *repeats)
