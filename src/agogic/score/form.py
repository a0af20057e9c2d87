"""From repeat signs, endings and jumps to the ways through a score. Every number here is a measure index."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from agogic import limits
from agogic.errors import InputError
from agogic.score.model import Form
from agogic.score.signs import Signs


class Ending(NamedTuple):
    first: int
    last: int
    passes: tuple[int, ...]


class Repeat(NamedTuple):
    starts: tuple[int, ...]  # Where it may return to, the likeliest first.
    times: int
    section: int  # The same for all the closing signs of one group of endings.
    after_jump: bool  # Whether it is taken again after a D.C. or D.S.


class Jump(NamedTuple):
    target: int
    leave_after: int | None  # The Fine or "to coda".
    go_on_at: int
    with_repeats: bool

    def takes(self, repeat: Repeat | None) -> bool:
        return repeat is not None and (self.with_repeats or repeat.after_jump)


def straight_form(measure_count: int) -> Form:
    """The form of a score that has no signs."""
    successors = (*((index,) for index in range(1, measure_count)), ())
    return Form(successors, (measure_count - 1,), tuple(range(measure_count)))


def form_of(signs: Sequence[Signs], name: str, *, may_nest: bool = False) -> Form:
    """`may_nest`: a closing sign with no opening one may enclose earlier repeats, if the first measure is in none."""
    groups = _ending_groups(signs)
    repeats = _repeats(signs, groups, may_nest)
    jumps = _jumps(signs, repeats)
    count = len(signs)

    following = [{index + 1} for index in range(count)]  # `count` stands for the end of the piece.
    for group in groups:
        for ending in group:
            following[ending.last] = {group[-1].last + 1}
    for index, repeat in repeats.items():
        following[index].update(repeat.starts)
    for index, jump in jumps.items():
        following[index].add(jump.target)
        if jump.leave_after is not None:
            following[jump.leave_after].add(jump.go_on_at)
            if jump.leave_after < index and signs[jump.leave_after + 1].coda:
                following[jump.leave_after + 1].add(jump.go_on_at)  # Some programs put the sign a measure early.
    entries = {group[0].first: _entries(group, signs) for group in groups}
    for index, choices in enumerate(following):
        choices.update(*(entries.get(choice, ()) for choice in tuple(choices)))
        if signs[index].fine:
            choices.add(count)
    # With no Fine, a player who has jumped back stops where a section does.
    open_jump = max((index for index, jump in jumps.items() if jump.leave_after is None), default=0)
    for index in (*repeats, *(group[-1].last for group in groups)):
        if index < open_jump:
            following[index].add(count)

    form = Form(
        tuple(tuple(sorted(choices - {count})) for choices in following),
        tuple(index for index, choices in enumerate(following) if count in choices),
        (),
    )
    return with_order(form, _order(count, groups, repeats, jumps, name))


def with_order(form: Form, order: Sequence[int]) -> Form:
    """The form with another default reading, whose steps are all allowed."""
    if not order:
        return form
    successors = list(form.successors)
    for here, there in pairwise(order):
        if there not in successors[here]:
            successors[here] = tuple(sorted((*successors[here], there)))
    return Form(tuple(successors), tuple(sorted({*form.final_measures, order[-1]})), tuple(order))


def check_unfolded(measure_count: int, name: str) -> None:
    if measure_count > limits.MEASURES:
        raise InputError(f"{name}: more than {limits.MEASURES:,} measures, counting repeats")


def _entries(group: list[Ending], signs: Sequence[Signs]) -> list[int]:
    """Where a player may go on reaching a group of endings. The last one's bracket is often left out."""
    last = group[-1].last
    return [ending.first for ending in group] + [last + 1] * (len(group) == 1 or signs[last].closes_repeat)


def _ending_groups(signs: Sequence[Signs]) -> list[list[Ending]]:
    firsts = [index for index, sign in enumerate(signs) if sign.ending is not None]
    groups: list[list[Ending]] = []
    for first, stop in pairwise([*firsts, len(signs)]):
        passes = signs[first].ending or ()
        previous = groups[-1][-1] if groups and groups[-1][-1].last == first - 1 else None
        if previous and passes and passes == previous.passes and not signs[first - 1].closes_repeat:
            first = groups[-1].pop().first  # One bracket, drawn in pieces.
        elif not previous or 1 in passes:
            groups.append([])
        passes = passes or (1 + max(groups[-1][-1].passes if groups[-1] else (0,)),)
        # A bracket may be drawn shorter than its ending, which runs to the sign that sends the player back.
        later = signs[stop].ending if stop < len(signs) else None
        leads_on = 1 in passes or bool(later and 1 not in later)
        span = range(first, next((at for at in range(first + 1, stop) if signs[at].opens_repeat), stop))
        turns = [at for at in span if signs[at].closes_repeat]
        closes = [at for at in span if signs[at].closes_ending]
        last = turns[0] if turns and leads_on else closes[-1] if closes else first
        groups[-1].append(Ending(first, last, passes))
    return groups


def _repeats(signs: Sequence[Signs], groups: list[list[Ending]], may_nest: bool) -> dict[int, Repeat]:
    """Each closing sign's repeat."""
    group_of = {ending.last: group for group in groups for ending in group}
    repeats: dict[int, Repeat] = {}
    starts_of: dict[int, tuple[int, ...]] = {}
    opened: list[int] = []
    section_start = after_double_bar = 0
    for index, sign in enumerate(signs):
        if sign.opens_movement and index:
            opened, section_start, may_nest = [], index, False
        if sign.opens_repeat:
            opened.append(index)
        group = group_of.get(index)
        if sign.closes_repeat:
            section = group[0].last if group else index
            if section not in starts_of:
                if opened:
                    start = opened.pop()
                    # An opening sign that earlier repeats passed over may be a stray.
                    starts_of[section] = (start, section_start) if start < section_start else (start,)
                elif after_double_bar > section_start:
                    starts_of[section] = (after_double_bar, section_start)
                else:
                    starts_of[section] = (0, section_start) if may_nest else (section_start,)
                may_nest &= starts_of[section][0] > 0
            highest = max(max(ending.passes) for ending in group) if group else 0
            times = highest + 1 if group and len(group) == 1 else highest  # A lone bracket implies one more.
            repeats[index] = Repeat(starts_of[section], max(times, sign.repeat_times), section, sign.repeats_after_jump)
            section_start = index + 1
        if sign.closes_section and not group:
            after_double_bar = index + 1
        if group and index == group[-1].last and group[0].last in starts_of:
            section_start = index + 1
    return repeats


def _jumps(signs: Sequence[Signs], repeats: dict[int, Repeat]) -> dict[int, Jump]:
    """Each D.C. and D.S. that can be followed."""
    segnos = defaultdict(list)
    for index, sign in enumerate(signs):
        if sign.segno is not None:
            for label in {"", sign.segno}:
                segnos[label].append(index)
    fines = [index for index, sign in enumerate(signs) if sign.fine]
    before_trios = [index - 1 for index, sign in enumerate(signs) if sign.trio_heading]
    to_codas = [index for index, sign in enumerate(signs) if sign.to_coda]
    before_coda_signs = [index - 1 for index, sign in enumerate(signs) if sign.coda]
    codas = [index for index, sign in enumerate(signs) if sign.coda or sign.coda_heading]
    jumps = {}
    start = 0  # Of the movement.
    for index, sign in enumerate(signs):
        start = index if sign.opens_movement else start
        if sign.dal_segno is not None and (marks := segnos[sign.dal_segno] or segnos[""]) and marks[0] <= index:
            target = marks[max(bisect_left(marks, index) - 1, 0)]
        elif sign.da_capo and index > start:
            target = start
        else:
            continue
        fine = _last_within(fines, target, index)
        if fine is None:  # Players know that a minuet's return stops short of its trio.
            fine = _last_within(before_trios, target, index - 1)
        leave = _last_within(to_codas, target, index)
        if leave is None:
            leave = _last_within(before_coda_signs, target, index - 1)
        if leave is not None and index + 1 < len(signs) and (sign.al_coda or fine is None):
            later = bisect_right(codas, index)
            jumps[index] = Jump(target, leave, codas[later] if later < len(codas) else index + 1, sign.with_repeats)
        elif fine is not None:  # Music after the jump could not be reached but by going on after the Fine.
            jumps[index] = Jump(target, fine, index + 1, sign.with_repeats)
        elif index not in repeats or repeats[index].starts[0] != target:  # Else both signs mean one return.
            jumps[index] = Jump(target, None, index + 1, sign.with_repeats)
    return jumps


def _last_within(indices: list[int], first: int, last: int) -> int | None:
    place = bisect_right(indices, last)
    return indices[place - 1] if place and indices[place - 1] >= first else None


def _order(
    count: int, groups: list[list[Ending]], repeats: dict[int, Repeat], jumps: dict[int, Jump], name: str
) -> list[int]:
    """Play through, taking every repeat, but none again after a jump unless the score says so."""
    group_at = {group[0].first: group for group in groups}
    after = {ending.last: group[-1].last + 1 for group in groups for ending in group}
    returns: Counter[int] = Counter()  # By section.
    untaken = dict(jumps)
    jump, jumped_from = None, -1
    order: list[int] = []
    index = 0
    while index < count:
        if index > jumped_from:
            jump = None
        if group := group_at.get(index):
            skips = jump if jump and not jump.takes(repeats.get(group[0].last)) else None
            index = _choose_ending(group, returns[group[0].last] + 1, skips, repeats)
            if index not in (ending.first for ending in group if ending.last in repeats):
                returns[group[0].last] = 0  # An enclosing repeat starts this one afresh.
            if index > group[-1].last:
                continue
        order.append(index)
        check_unfolded(len(order), name)
        repeat = repeats.get(index)
        if repeat and (not jump or jump.takes(repeat)) and returns[repeat.section] + 1 < repeat.times:
            returns[repeat.section] += 1
            index = repeat.starts[0]
        elif jump and index == jump.leave_after and not _comes_again(index, jump, repeats, returns):
            index, jump = jump.go_on_at, None
        elif index in untaken:
            jump, jumped_from = untaken.pop(index), index
            index = jump.target
            returns.clear()
        else:
            if repeat:
                returns[repeat.section] = 0
            index = after.get(index, index + 1)
    return order


def _comes_again(index: int, jump: Jump, repeats: dict[int, Repeat], returns: Counter[int]) -> bool:
    """Whether a repeat that is still to be taken after the jump will lead through this measure once more."""
    return any(
        repeat.starts[0] <= index < last and jump.takes(repeat) and returns[repeat.section] + 1 < repeat.times
        for last, repeat in repeats.items()
    )


def _choose_ending(group: list[Ending], pass_number: int, jump: Jump | None, repeats: dict[int, Repeat]) -> int:
    last = group[-1]
    if not jump:
        for ending in group:
            if pass_number in ending.passes:
                return ending.first
        if group[0].last in repeats and pass_number < repeats[group[0].last].times:
            return group[0].first
    elif jump.leave_after is not None:
        for ending in group:
            if ending.first <= jump.leave_after <= ending.last:
                return ending.first
    return last.last + 1 if len(group) == 1 and 1 in last.passes else last.first
