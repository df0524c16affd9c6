"""Which grant pays for which minute.

Each minute is paid from the grants valid at that minute, soonest expiry first. No other order
can pay for more.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from reservation_credits.domain.amounts import Cost, Ticks, spoken_amount, spoken_cost
from reservation_credits.domain.caps import Allowance, Cap
from reservation_credits.domain.errors import InsufficientCredits
from reservation_credits.domain.ledger import Entry, Grant
from reservation_credits.domain.pricing import Tranche
from reservation_credits.domain.spans import Span, spoken, stack

Flow: TypeAlias = list[tuple[Span, Ticks]]  # ticks a minute, over spans in order
ByGrant: TypeAlias = dict[str, Flow]


@dataclass(frozen=True, slots=True)
class Payment:
    """What must move so that a booking has paid exactly its price."""

    charges: ByGrant = field(default_factory=dict)
    refunds: ByGrant = field(default_factory=dict)
    unpaid: dict[str, Flow] = field(default_factory=dict)  # by unit
    exceeded: tuple[Cap, ...] = ()  # the caps that are the cause of `unpaid`

    @property
    def shortfall(self) -> Cost:
        return {unit: amount_of(flow) for unit, flow in self.unpaid.items()}

    def net_charge(self, grant_id: str) -> Ticks:
        return amount_of(self.charges.get(grant_id, [])) - amount_of(self.refunds.get(grant_id, []))


def amount_of(flow: Flow) -> Ticks:
    return sum(span.minutes * per_minute for span, per_minute in flow)


def drawing_order(grant: Grant) -> tuple[int, bool, int, str]:
    return grant.span.end, grant.is_debt, grant.span.start, grant.id


def paid_by_grant(entries: Iterable[Entry]) -> ByGrant:
    """What is left of the charges among the entries after their refunds."""
    layers: dict[str, Flow] = defaultdict(list)
    for entry in entries:
        if entry.span:
            layers[entry.grant_id].append((entry.span, -entry.amount // entry.span.minutes))
    return {grant_id: flow for grant_id in layers if (flow := stack(layers[grant_id]))}


def owed_by_unit(price: Iterable[Tranche]) -> dict[str, Flow]:
    layers: dict[str, Flow] = defaultdict(list)
    for tranche in price:
        for unit, each in tranche.each_per_minute.items():
            layers[unit].append((tranche.span, each * tranche.count))
    return {unit: stack(flow) for unit, flow in layers.items()}


def plan(price: Iterable[Tranche], grants: Iterable[Grant], past: Sequence[Entry] = ()) -> Payment:
    """Work out how to pay a price, given the booking's entries so far."""
    payment, owed, paid = Payment(), owed_by_unit(price), paid_by_grant(past)
    grants = sorted(grants, key=drawing_order)
    for unit in sorted(owed.keys() | {g.unit for g in grants if g.id in paid}):
        own = [grant for grant in grants if grant.unit == unit]
        whole = owed.get(unit, [])
        refunds, due = _refund_excess(whole, own, paid)
        charges, due = _draw_in_turn(due, own, refunds)
        if due and paid:
            # A grant may be tied up in minutes that another could pay for instead.
            shares, lacking = _draw_in_turn(whole, own, paid)
            if amount_of(lacking) < amount_of(due):
                had = {grant.id: paid.get(grant.id, []) for grant in own}
                charges, refunds, due = _beyond(shares, had), _beyond(had, shares), lacking
        payment.charges.update(charges)
        payment.refunds.update(refunds)
        if due:
            payment.unpaid[unit] = due
    return payment


def capped(payment: Payment, price: Iterable[Tranche], allowances: Iterable[Allowance]) -> Payment:
    """Leave unpaid what is over a user's cap, unless the project itself lacks even more."""
    owed, unpaid, exceeded = owed_by_unit(price), dict(payment.unpaid), []
    for allowance in allowances:
        cap = allowance.cap
        due = [(s.within(cap.span), n) for s, n in owed.get(cap.unit, []) if s.overlaps(cap.span)]
        if amount_of(due) - allowance.left > amount_of(unpaid.get(cap.unit, [])):
            unpaid[cap.unit] = _less(due, _draw(due, cap.span, allowance.left))
            exceeded.append(cap)
    return replace(payment, unpaid=unpaid, exceeded=tuple(exceeded))


def refusal(payment: Payment, grants: Iterable[Grant]) -> InsufficientCredits:
    if caps := payment.exceeded:
        excess = spoken_cost({cap.unit: payment.shortfall[cap.unit] for cap in caps})
        limits = " and ".join(spoken_amount(cap.amount, cap.unit) for cap in caps)
        return InsufficientCredits(
            f"That is {excess} over the cap of {limits} on {caps[0].user_name}; "
            "book less or ask the project's manager to raise the cap.",
            payment.shortfall,
        )
    grants = [grant for grant in grants if not grant.is_debt and not grant.revoked]
    gaps = (
        _gap(unit, flow, [g.span for g in grants if g.unit == unit])
        for unit, flow in payment.unpaid.items()
    )
    cause = next((f", as {gap}" for gap in gaps if gap), "")
    return InsufficientCredits(
        f"The project is short of {spoken_cost(payment.shortfall)}{cause}; "
        "book less or ask for a grant.",
        payment.shortfall,
    )


def _less(flow: Flow, other: Flow) -> Flow:
    return stack([*flow, *((span, -per_minute) for span, per_minute in other)])


def _surplus(flow: Flow, other: Flow) -> Flow:
    return [(span, level) for span, level in _less(flow, other) if level > 0]


def _beyond(flows: ByGrant, others: ByGrant) -> ByGrant:
    return {id_: more for id_ in flows if (more := _surplus(flows[id_], others.get(id_, [])))}


def _refund_excess(owed: Flow, grants: Sequence[Grant], paid: ByGrant) -> tuple[ByGrant, Flow]:
    """Let the grants keep what is still owed, in drawing order. Also returns what remains due."""
    refunds = {}
    for grant in (grant for grant in grants if grant.id in paid):
        if excess := _surplus(paid[grant.id], owed):
            refunds[grant.id] = excess
        owed = _surplus(owed, paid[grant.id])
    return refunds, owed


def _draw_in_turn(due: Flow, grants: Sequence[Grant], refunds: ByGrant) -> tuple[ByGrant, Flow]:
    """What each grant can pay once it has had its refund, and what remains due."""
    charges = {}
    for grant in grants:
        funds = grant.available + amount_of(refunds.get(grant.id, []))
        if due and funds > 0 and (drawn := _draw(due, grant.span, funds)):
            charges[grant.id] = drawn
            due = [] if drawn == due else _less(due, drawn)
    return charges, due


def _draw(due: Flow, valid: Span, funds: Ticks) -> Flow:
    """Pay for the earliest minutes, the last of them only in part if the funds run out."""
    drawn: Flow = []
    for span, per_minute in due:
        span = span.within(valid)
        minutes = min(span.minutes, funds // per_minute)
        until = span.start + minutes
        funds -= minutes * per_minute
        if minutes:
            drawn.append((Span(span.start, until), per_minute))
        if minutes < span.minutes:
            return [*drawn, (Span(until, until + 1), funds)] if funds else drawn
    return drawn


def _gap(unit: str, unpaid: Flow, granted: Sequence[Span]) -> str | None:
    """Say when the project has no grant at all, if that is among the unpaid minutes."""
    bare = [span for span, _ in unpaid]
    for valid in granted:
        bare = [part for span in bare for part in span.outside(valid)]
    if not bare:
        return None
    if ends := [span.end for span in granted if span.end <= bare[0].start]:
        return f"its {unit} credit ends on {spoken(max(ends))}"
    if granted:
        return f"its {unit} credit begins on {spoken(min(span.start for span in granted))}"
    return f"it has no grant of {unit} for that time"
