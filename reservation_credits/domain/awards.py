"""Awards: what a committee decided, as one grant or as a grant for each quarter or month."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reservation_credits.domain import splitting
from reservation_credits.domain.amounts import Ticks, spoken_amount
from reservation_credits.domain.errors import InvalidInput
from reservation_credits.domain.ledger import Grant
from reservation_credits.domain.spans import Minute, Span, hull
from reservation_credits.domain.spelling import folded
from reservation_credits.domain.splitting import Part


@dataclass(frozen=True, slots=True)
class Terms:
    """An award as it should be. None keeps what a known award has."""

    project_id: str
    unit: str
    amount: Ticks
    span: Span
    reference: str = ""
    part_months: int | None = None
    carry_over_percent: int | None = None

    @property
    def key(self) -> str:
        """What makes it the same award in a later import."""
        name = folded(self.reference) or f"\n{self.span.start} {self.span.end}"
        return f"{self.project_id}\n{self.unit}\n{name}"


@dataclass(frozen=True, slots=True)
class Award:
    grants: Sequence[Grant]  # in order of time

    @property
    def terms(self) -> Terms:
        first = self.grants[0]
        return Terms(
            first.project_id,
            first.unit,
            sum(grant.awarded for grant in self.grants),
            hull(grant.span for grant in self.grants),
            first.reference,
            first.part_months,
            first.carry_over_percent,
        )

    @property
    def is_revoked(self) -> bool:
        return all(grant.revoked for grant in self.grants)

    @property
    def committed(self) -> Ticks:
        """The least to which it can be cut."""
        return sum(map(_committed, self.grants))


def gather(grants: Iterable[Grant]) -> list[Award]:
    """A grant that was made by itself is an award of one part."""
    parts: dict[str, list[Grant]] = defaultdict(list)
    for grant in grants:
        if not grant.is_debt:
            parts[grant.award_id or grant.id].append(grant)
    return [Award(sorted(each, key=lambda grant: grant.span)) for each in parts.values()]


def is_met(terms: Terms, award: Award) -> bool:
    known = award.terms
    return _completed(terms, known) == known


def plan(terms: Terms, award: Award | None, now: Minute, new_ids: Iterator[str]) -> list[Grant]:
    """The award's grants as they should be. Those that it no longer needs come last, revoked."""
    terms = _completed(terms, award.terms if award else None)
    parts = splitting.parts_of(terms.span, terms.part_months or 0)
    kept, dropped = _paired(parts, award.grants if award else ())
    for grant in dropped:
        # Credit that was moved in is no part of the award's amount, so it would be lost.
        if (_committed(grant) or grant.moved) and not grant.revoked:
            raise InvalidInput("end", f"the part from {grant.span} is in use, and has to stay")
    ids = [grant.id if grant else next(new_ids) for grant in kept]
    award_id = (award and award.grants[0].award_id) or ids[0]
    wanted = [
        replace(
            grant or Grant(grant_id, terms.project_id, terms.unit, part.span),
            span=part.span,
            amount=share + (grant.moved if grant else 0),
            reference=terms.reference,
            award_id=award_id,
            part_months=terms.part_months or 0,
            carry_over_percent=terms.carry_over_percent or 0,
            carried=bool(grant and grant.carried and part.span.end <= now),
        )
        for part, grant, grant_id, share in zip(
            parts, kept, ids, _shares(terms, parts, kept, now), strict=True
        )
    ]
    return wanted + [replace(grant, award_id="", revoked=True) for grant in dropped]


def _completed(terms: Terms, known: Terms | None) -> Terms:
    if known is None:
        return terms
    percent = terms.carry_over_percent
    return replace(
        terms,
        reference=known.reference,  # a match keeps its first spelling
        part_months=terms.part_months or known.part_months,
        carry_over_percent=known.carry_over_percent if percent is None else percent,
    )


def _committed(grant: Grant) -> Ticks:
    return grant.awarded if grant.revoked else max(0, grant.awarded - grant.available)


def _paired(
    parts: Sequence[Part], grants: Sequence[Grant]
) -> tuple[list[Grant | None], list[Grant]]:
    """The grant that is to be each part, by its start if it can be, and the grants left over."""
    spans = {part.span for part in parts}
    by_start = {g.span.start: g for g in grants if not g.revoked or g.span in spans}
    kept = [by_start.get(part.span.start) for part in parts]
    taken = {grant.id for grant in kept if grant}
    spare = [grant for grant in grants if grant.id not in taken and not grant.revoked]
    for n in range(len(parts)):
        if spare and not kept[n]:
            kept[n] = spare.pop(0)
    return kept, spare + [g for g in grants if g.revoked and g.id not in taken]


def _shares(
    terms: Terms, parts: Sequence[Part], kept: Sequence[Grant | None], now: Minute
) -> list[Ticks]:
    """A change falls on the parts that can still be spent, and on expired ones only if it must."""
    floors = [_committed(grant) if grant else 0 for grant in kept]
    if terms.amount < sum(floors):
        spent = spoken_amount(sum(floors), terms.unit)
        raise InvalidInput("amount", f"{spent} of the award are already spent or moved")
    shares, running, expired = list(floors), [], []
    for n, (part, grant) in enumerate(zip(parts, kept, strict=True)):
        if not grant or (not grant.revoked and (grant.span != part.span or part.span.end > now)):
            running.append(n)
        elif not grant.revoked:
            expired.append(n)
            shares[n] = grant.awarded
    changing = running if running and sum(shares) <= terms.amount else expired
    if not changing:
        raise InvalidInput("reference", "the award's parts for these dates are revoked")
    rest = terms.amount - sum(shares) + sum(shares[n] for n in changing)
    weights = [parts[n].weight for n in changing]
    divided = splitting.divide(rest, weights, [floors[n] for n in changing])
    for n, share in zip(changing, divided, strict=True):
        shares[n] = share
    return shares
