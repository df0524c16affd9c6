---
features:
  - |
    Projects hold dated grants of CPU-hours, GPU-hours and other units, and spend them on bookings
    of flavors and whole hosts, on standalone sites or in Blazar.
  - |
    Leases sent straight to Blazar are charged too, and cannot over-book a host.
  - |
    A refusal comes with priced alternatives, and a calendar shows what is free.
  - |
    An optional Blazar plugin lets the service choose the hosts, and
    ``reservation-credits-manage simulate`` shows what that would gain.
