fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: alice:astro:member

tests:
- name: sites are listed with the default first
  GET: /v1/sites
  response_json_paths:
    $.sites[*].name: [home, away]

- name: a site shows its rules
  GET: /v1/sites/away
  response_json_paths:
    $.site: {name: away, driver: standalone, enabled: true, synced_at: "2027-01-01T00:00:00Z",
             max_duration_minutes: 4320, max_lead_minutes: 43200, allowed_end_times: [],
             time_zone: UTC}

- name: an unknown site is not found
  GET: /v1/sites/moon
  status: 404

- name: booking there names those that exist
  POST: /v1/bookings
  data: {booking: {site: moon, items: [{flavor: card}], duration_minutes: 60}}
  status: 400
  response_strings: ["home, away"]

- name: a booking against a rule is offered a shorter one
  POST: /v1/bookings
  data: {booking: {site: away, items: [{flavor: card}], duration_minutes: 4321}}
  status: 409
  response_json_paths:
    $.errors[0].code: reservation-credits.site_rule
    $.errors[0].alternatives[?kind = "shorter"].end: "2027-01-04T00:00:00Z"

- name: one within the rules is accepted
  POST: /v1/bookings
  data:
    booking: {id: there, site: away, items: [{flavor: card}], start: "2027-01-02",
              duration_minutes: 4320}
  status: 201

- name: it is not listed at the other site
  GET: /v1/bookings?site=home
  response_json_paths: {$.bookings: []}

- name: an admin disables the site
  PATCH: /v1/sites/away
  request_headers: &admin {x-auth-token: "root:admin:admin"}
  data: {site: {enabled: false}}
  response_json_paths: {$.site.enabled: false}

- name: it takes no bookings
  POST: /v1/bookings
  data: &card {booking: {site: away, items: [{flavor: card}], duration_minutes: 60}}
  status: 503
  response_headers: {retry-after: "30"}
  response_json_paths:
    $.errors[0].code: reservation-credits.site_unavailable

- name: its bookings can still be cancelled
  DELETE: /v1/bookings/there
  status: 204

- name: the admin enables it
  PATCH: /v1/sites/away
  request_headers: *admin
  data: {site: {enabled: true}}

- name: it takes bookings again
  POST: /v1/bookings
  data: *card
  status: 201
