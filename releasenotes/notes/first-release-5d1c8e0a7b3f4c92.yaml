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
    Allocators import awards from CSV or XLSX, split them into quarters or months with carry-over,
    transfer and correct credit, decide on requests, compare awards with the hosts, and get reports
    as rows or as an HTML page.
  - |
    Managers cap what each user may spend, a rate can charge a flavor for its largest share of a
    host, and alerts on spending and expiry go out as notifications and by e-mail.
  - |
    An optional Blazar plugin lets the service choose the hosts, and
    ``reservation-credits-manage simulate`` shows what that would gain.
