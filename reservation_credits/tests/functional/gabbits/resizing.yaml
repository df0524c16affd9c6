fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: alice:astro:member

tests:
- name: ten cores are booked for ten hours
  POST: /v1/bookings
  data: {booking: {id: cut, items: [{flavor: core, count: 10}], duration_minutes: 600}}
  status: 201

- name: two cores are booked for ten hours
  POST: /v1/bookings
  data: {booking: {id: grown, items: [{flavor: core, count: 2}], duration_minutes: 600}}
  status: 201

- name: growing to three with five hours left costs five more
  PATCH: /v1/bookings/grown
  request_headers: {test-wait-minutes: "300"}
  data: {booking: {items: [{flavor: core, count: 3}]}}
  response_json_paths: {$.booking.cost: {cpu-hours: 25}}

- name: cutting to one after nine hours costs 91 in all
  PATCH: /v1/bookings/cut
  request_headers: {test-wait-minutes: "240"}
  data: {booking: {items: [{flavor: core, count: 1}]}}
  response_json_paths: {$.booking.cost: {cpu-hours: 91}}

- name: the flavor cannot be changed
  PATCH: /v1/bookings/cut
  data: {booking: {items: [{flavor: small}]}}
  status: 400
  response_strings: [only counts can change]

- name: what has started cannot be moved
  PATCH: /v1/bookings/cut
  data: {booking: {start: "2027-01-05"}}
  status: 400
  response_strings: [already started]

- name: it can be renamed
  PATCH: /v1/bookings/cut
  data: {booking: {name: tail}}

- name: and found by its name
  GET: /v1/bookings?name=tail
  response_json_paths:
    $.bookings[*].id: cut
