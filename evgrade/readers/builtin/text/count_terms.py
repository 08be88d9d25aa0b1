"""Terms that describe a count, or a sum of counts, to a model that ranks them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from evgrade.readers.builtin.text.counts import CLASSES, STAGES, Count
from evgrade.readers.builtin.text.numbers import LARGEST

Group = tuple[Count, ...]

_MOST_ARMS = 6
_MOST_UNEVEN = 30
_CUES = ("randomised", "earlier", "lost", "completed", "p_value", "searched", "odds")
_OPENINGS = ("of", "from", "among", "out", "a", "in", "overall", "after", "finally", "we")
_GOING_ON = [[word] for word in ("to", "were", "received", "ARM", "with", "in", "after")]
_JOINS = ("and", "or", "versus", "vs", "with", "to")
_SUBJECTS = ("PEOPLE", "STUDIES", "PAPERS", "ARM")
_ENTERED = ("SCREENED", "ENROLLED", "INCLUDED", "ALLOTTED")
_NARROWED = ("eligible", "INCLUDED", "ANALYSED", "completed")
_FILLERS = {"PEOPLE", "STUDIES", "(", ")", ","}


def context_terms(count: Count) -> set[str]:
    """Describe a count by the words around it. A sum that starts with it shares these terms."""
    passage, kind, before = count.passage, count.kind, count.before
    after = [*count.after[:16], "$", "$"]
    terms = {
        f"#{kind}",
        f"#{kind} in {passage.part}",
        f"#own:{passage.own}",
        f"#before:{before[-1]}",
        f"#before:{before[-2]} {before[-1]}",
        f"#after:{after[0]}",
        f"#after:{after[0]} {after[1]}",
        f"#heading:{passage.heading}",
        f"#share:{count.has_share or '%' in after[:5]}",
        f"#round:{count.value % 1000 == 0}",
        f"##stage:{count.stage}",
    }
    if kind in after:
        at = after.index(kind)
        terms.update((f"#past noun:{after[at + 1]}", f"#past noun:{after[at + 1]} {after[at + 2]}"))
    terms.update([f"left:{word}" for word in before[2:]])
    terms.update([f"right:{word}" for word in after])
    terms.update([f"#left:{word}" for word in before[-4:] if word.isupper()])
    terms.update([f"#right:{word}" for word in after if word.isupper()])
    terms.update([f"#verb:{word}" for word in count.after if word in STAGES])
    start, end = max(count.number.start - 3, 0), count.number.end + min(len(count.after), 8)
    terms.update([word for word in passage.tokens[start:end] if word in CLASSES])
    terms.update([f"#role:{role}" for role in passage.roles])
    terms.update([f"#cue:{cue}" for cue in _CUES if cue in passage.cues])
    if kind in ("bare", "n="):
        subject = (CLASSES.get(word) for word in reversed(passage.tokens[: count.number.start]))
        terms.add(f"#subject:{kind} {next((s for s in subject if s in _SUBJECTS), None)}")
    if before[-2:] == ["total", "of"] or before[-1] == "totaled":
        terms.add("##total of")
    elif before[-1] in ("among", "/") or (
        before[-1] in ("of", "from") and before[-2] in ("0", "^", "out", ")", "STUDIES", "PEOPLE")
    ):
        terms.add(f"##pool:{before[-2] == '^'}")
    if not {"PLANNED", "SCREENED"}.isdisjoint(before[-4:] + after[:2]):
        terms.add("##hoped for")
    if kind == "bare" and after[0].isalpha() and after[0].islower() and after[0][-1] == "s":
        terms.add("##of other things")
    if before[-1] == "(" and before[-2] in ("PEOPLE", "0") and kind != "n=":
        terms.add("##in brackets")
    if before[-1] in ("least", "than", ">", "per", "every"):
        terms.add("##bound")
    return terms


class CountSet:
    """The counts that might be a record's total of something, and the sums that they make."""

    def __init__(self, counts: Sequence[Count], kinds: Collection[str]) -> None:
        self.counts, self.kinds = counts, kinds
        self.named = [count for count in counts if count.kind in kinds]
        self.groups = [
            group for group in _summable_groups(counts, kinds) if self._is_plausible(group)
        ]
        self.stated = Counter(count.value for count in counts)
        self.sums = Counter(map(total, self.groups))
        self.addends = {c.value for g in self.groups if total(g) in self.stated for c in g}
        self._likeness = {group: set(_arm_terms(group)) for group in self.groups}
        self._likeliest = max(self.named, key=self._likelihood_of_total, default=None)
        self._sentences = {at: list(same) for at, same in groupby(counts, lambda c: c.place)}

    def _likelihood_of_total(self, count: Count) -> tuple[int, int]:
        """Order counts by how like a total they look: large, and said to have been included."""
        large = 10 * count.value > max(
            each.value for each in self.named if each.stage != "SCREENED" or each is count
        )
        stage = STAGES.index(count.stage or "completed")
        return large * min(stage, STAGES.index("selected")), count.value

    def is_one_of_two_splits(self, count: Count) -> bool:
        """Whether its sentence splits the same people in two ways, as by sex and by arm."""
        same = self._sentences[count.place]
        return len(same) == 4 and _counts_twice(tuple(same))

    def _is_plausible(self, group: Group) -> bool:
        """Whether these counts could be the arms of one sample."""
        values, first = [count.value for count in group], group[0]
        if max(values) > _MOST_UNEVEN * min(values) or sum(values) > LARGEST:
            return False
        if _counts_twice(group):
            return False
        if any(count.kind in self.kinds for count in group):
            return True
        staged = first.stage or group[-1].stage or first.before[-1] in ("of", "/")
        return bool(staged) or first.passage.part == "methods"

    def rank_terms(self, value: int, first: Count, kind: str = "") -> set[str]:
        """Describe how a value compares with the record's other counts of the same thing."""
        values = {count.value for count in self.named}
        position = first.place, first.number.start
        earlier = [c.value for c in self.named if (c.place, c.number.start) < position]
        larger = sum(other > value for other in earlier)
        later = sum(count.value > value for count in self.named) - larger
        return {
            f"#{kind} rank:{min(sum(other > value for other in values), 3)}",
            f"#{kind} of largest:{min(5 * value // max(values, default=1), 7)}",
            f"#{kind} repeats:{min(self.stated[value], 3)}",
            f"#{kind} first:{bool(self.named) and self.named[0].value == value}",
            f"#{kind} order:{min(len(earlier), 4)}",
            f"#{kind} larger:{min(larger, 2)} {min(later, 2)}",
        }

    def count_terms(self, count: Count) -> set[str]:
        """Describe a count by its size and by its relation to the other counts."""
        same = self._sentences[count.place]
        at, opening = same.index(count), count.passage.tokens[0]
        twin = any(
            other is not count
            and other.kind == count.kind
            and 3 < 4 * other.value / count.value < 5.3
            for other in same
        )
        opens = opening if opening in _OPENINGS else count.number.start == 0
        terms = {
            f"#size:{count.kind} {min(count.value.bit_length(), 11)}",
            f"#opens:{opens} {min(at, 2)} {count is same[-1]}",
            f"##is a sum:{count.value in self.sums}",
            f"##is added:{count.value in self.addends}",
            f"#twin:{twin}",
        }
        if at:
            terms.update(_neighbour_terms("previous", count, same[at - 1], same[at - 1].after))
        if count is not same[-1]:
            terms.update(_neighbour_terms("next", count, same[at + 1], count.after))
            if count.is_part:
                terms.update((f"#part of {same[at + 1].kind}", f"#part {same[at + 1].stage}"))
        for group, likeness in self._likeness.items():
            if count in group and group[0].place == group[-1].place:
                terms.update([f"#in a group {term}" for term in likeness])
        terms.update(self._flow_terms(count))
        if count is self._likeliest:
            terms.add("##most telling")
        return terms

    def _flow_terms(self, count: Count) -> Iterator[str]:
        """Describe the stages before and after a count: "900 were screened, and 312 randomised"."""
        narrowings, passed = 0, False
        for other in self.counts:
            passed = passed or other is count
            if other is count or not (other.stage and other.kind in (*self.kinds, "bare")):
                continue
            if 10 * other.value > count.value:
                yield f"#other {other.stage} {_relative_size(other, count)}"
            if abs(other.place - count.place) > 2:
                continue
            if not passed and other.value > count.value:
                yield f"#from {other.stage} to {count.stage}"
            elif passed and count.value > other.value >= min(count.value / 50, 5):
                narrowings += 1
                if narrowings <= 3:
                    yield f"##then {other.stage}"
                    yield f"#from {count.stage} on to {other.stage} {other.place == count.place}"

    def sum_terms(self, group: Group) -> set[str]:
        """Describe the sum of a group of counts."""
        first, last = group[0], group[-1]
        values = [count.value for count in group]
        between = [c for c in self.counts if first.place <= c.place <= last.place]
        left_out = [count for count in between if count not in group]
        terms = {
            f"of {len(group)}",
            f"of {first.kind} to {last.kind}",
            f"balance:{4 * min(values) // max(values)}",
            f"holds its total:{len(group) > 2 and 2 * max(values) >= sum(values)}",
            f"in {first.passage.part}",
            f"sentences:{first.place != last.place} {len(set(values)) == 1}",
            f"leaves:{min(sum(c.kind == first.kind for c in left_out), 2)} {min(len(left_out), 2)}",
            f"added:{not self.addends.isdisjoint(values)} {any(v in self.sums for v in values)}",
            f"falling:{values == sorted(values, reverse=True)}",
            f"alike:{[len({tuple(c.after[:n]) for c in group}) == 1 for n in (1, 3)]}",
            f"randomised:{'randomised' in first.passage.cues}",
            f"again:{min(self.sums[sum(values)], 2)}",
            f"after {first.before[-1]}",
            f"share:{last.has_share or '%' in last.after[:5]}",
            f"bracketed:{'(' in first.after and ')' not in first.after and last.kind != 'n='}",
            f"from a pool:{first.passage.tokens[0] in ('of', 'from', 'among')}",
            f"stages:{first.stage == last.stage} {bool(first.stage)}",
            *(f"by {' '.join(count.before[-n:])}" for count in group[1:] for n in (1, 2)),
            *(f"last {word}" for word in last.after[:8] if word.isupper()),
        }
        standing = self.rank_terms(sum(values), first, "sum")
        return {"#sum", *(f"#sum {term}" for term in terms)} | standing | self._likeness[group]


def total(group: Group) -> int:
    return sum(count.value for count in group)


def _counts_twice(group: Group) -> bool:
    """Whether a group counts the same people twice, as in "86 enrolled and 80 analysed"."""
    first, last = group[0], group[-1]
    verbs = [next((word for word in c.after[:12] if word in STAGES), "") for c in (first, last)]
    if verbs[0] in _ENTERED and verbs[1] in _NARROWED and verbs[0] != verbs[1]:
        return len(group) == 2 and first.value >= last.value
    uneven = max(c.value for c in group) > 2 * min(c.value for c in group)
    return len(group) == 4 and uneven and total(group[:2]) == total(group[2:])


def _relative_size(other: Count, count: Count) -> str:
    if other.value >= count.value:
        return "larger" if other.value > count.value else "equal"
    return "near" if other.value > 0.6 * count.value else "smaller"


def _neighbour_terms(
    side: str, count: Count, other: Count, between: Sequence[str]
) -> Iterator[str]:
    """Describe a count's relation to the previous or next one in its sentence."""
    larger = other.value > count.value
    yield f"#{side}:{count.kind} {other.kind} {larger}"
    yield f"#{side}:{_relative_size(other, count)}"
    yield f"#{side} stage:{other.stage} {larger}"
    yield from (f"#{side} by:{' '.join(between[-n:])} {larger}" for n in (1, 2))


def _arm_terms(group: Group) -> Iterator[str]:
    """Describe whether a group's counts stand side by side, as arms do, or one within another."""
    first, last = group[0], group[-1]
    if "CONTROLS" in last.after[:6] + last.before[-5:] and "CONTROLS" not in first.after[:3]:
        yield "##cases and controls"
    if all("ARM" in count.after[:8] + count.before[-4:] for count in group):
        yield "##arms"
    joins = [word for word in group[-2].after[-6 if last.kind == "n=" else -2 :] if word in _JOINS]
    if joins and first.place == last.place:
        yield f"##joined by {joins[-1]}" if joins[-1] in ("and", "or") else "#compared"
    if last.before[-1] == "and" and first.place == last.place and last.kind == "STUDIES":
        yield "##and studies"
        yield f"#and studies {first.kind} {first.after[:1] == last.after[:1]}"
    elliptical = last.kind == "bare" and not last.has_share and first.place == last.place
    if elliptical and last.before[-1] == "and" and last.after[:1] in _GOING_ON:
        yield "##and the rest"
    if first.stage == last.stage and first.stage in ("ALLOTTED", "received"):
        yield f"##all {first.stage}"
    if set(first.after[:4]).intersection(last.after[:4]) - _FILLERS:
        yield "##echo"
    if any(count.is_part or _opens_subset(count.after) for count in group[:-1]):
        yield "##nested"
    if len({count.stage for count in group} - {""}) > 1:
        yield "##stages differ"


def _opens_subset(between: Sequence[str]) -> bool:
    """Whether the words lead on to a subset, as "of whom" does."""
    of_them = between[-2:] in (["of", "whom"], ["of", "which"], ["of", "these"])
    return of_them or between[-1:] == ["INCLUDED"]


def _summable_groups(counts: Sequence[Count], kinds: Collection[str]) -> list[Group]:
    """List the runs of counts that might add up to a total."""
    pools = [(list(counts), False), ([count for count in counts if count.value >= 8], False)]
    pools += [([count for count in counts if count.kind == kind], True) for kind in kinds]
    groups: list[Group] = []
    for pool, across in pools:
        for start in range(len(pool)):
            for end in range(start + 2, min(start + _MOST_ARMS, len(pool)) + 1):
                run = tuple(pool[start:end])
                if any(b.place - a.place > across for a, b in pairwise(run)):
                    break
                groups.append(run)
    outside = [c for c in counts if not c.has_share and (c.before[-1] != "(" or c.kind == "n=")]
    wholes = [count for count in counts if count.before[-1] in ("of", "/") and count.value > 5]
    for pool in (outside, wholes):
        runs = (tuple(same) for _, same in groupby(pool, lambda count: count.place))
        groups += (run for run in runs if 1 < len(run) < 5)
    return list(dict.fromkeys(groups))
