fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: alice:astro:member

tests:
- name: a member books four GPUs for two days
  POST: /v1/bookings
  data: &training
    booking: {id: training, name: "Training 🚀", items: [{flavor: gpu1, count: 4}],
              start: "2027-01-02", duration_minutes: 2880}
  status: 201
  response_headers: {location: $SCHEME://$NETLOC/v1/bookings/training}
  response_json_paths:
    $.booking.name: "Training 🚀"
    $.booking.status: scheduled
    $.booking.site: home
    $.booking.origin: api
    $.booking.user_id: alice
    $.booking.end: "2027-01-04T00:00:00Z"
    $.booking.cost: {cpu-hours: 1536, gpu-hours: 192}

- name: a repeat returns the original
  POST: /v1/bookings
  data: *training
  response_json_paths: {$.booking.id: training}

- name: other content under the same id is a conflict
  POST: /v1/bookings
  data: {booking: {id: training, items: [{flavor: core}], duration_minutes: 60}}
  status: 409
  response_json_paths:
    $.errors[0].code: reservation-credits.conflict

- name: another project cannot read it
  GET: /v1/bookings/training
  request_headers: &bob {x-auth-token: "bob:bio:member"}
  status: 404

- name: another project cannot change it
  PATCH: /v1/bookings/training
  request_headers: *bob
  data: {booking: {name: mine}}
  status: 404

- name: another project cannot cancel it
  DELETE: /v1/bookings/training
  request_headers: *bob
  status: 404

- name: a project with no grant is told the shortfall
  POST: /v1/bookings
  request_headers: *bob
  data: {booking: {items: [{flavor: small}], duration_minutes: 90}}
  status: 403
  response_json_paths:
    $.errors[0].code: reservation-credits.insufficient_credits
    $.errors[0].shortfall: {cpu-hours: 3}

- name: several items are all or nothing
  POST: /v1/bookings
  data:
    booking: {items: [{flavor: small}, {flavor: gpu1}], start: "2027-01-03", duration_minutes: 60}
  status: 409
  response_json_paths:
    $.errors[0].code: reservation-credits.no_capacity
    $.errors[0].detail: /2027-01-04 00:00/

- name: only the first booking has been paid for
  GET: /v1/balances
  response_json_paths:
    $.balances[*].reserved: [1536, 192]

- name: a start alone moves it
  PATCH: /v1/bookings/training
  data: {booking: {start: "2027-01-01T12:00"}}
  response_json_paths: {$.booking.end: "2027-01-03T12:00:00Z"}

- name: it can be extended until the credit runs out
  GET: /v1/bookings/training/extension
  response_json_paths:
    $.extension.limited_by: credit
    $.extension.latest_end: "2027-01-06T17:00:00Z"
    $.extension.cost.gpu-hours: 308

- name: a minute more is refused
  PATCH: /v1/bookings/training
  data: {booking: {end: "2027-01-06T17:01"}}
  status: 403

- name: it becomes active at its start
  GET: /v1/bookings?status=active,ended
  request_headers: {test-wait-minutes: "1320"}
  response_json_paths:
    $.bookings[*].id: training

- name: it is ended after ten hours
  DELETE: /v1/bookings/training
  status: 204

- name: ending it again changes nothing
  DELETE: /v1/bookings/training
  status: 204

- name: the record stays with what it cost
  GET: /v1/bookings/training
  response_json_paths:
    $.booking.status: ended
    $.booking.cost: {cpu-hours: 320, gpu-hours: 40}

- name: the unused hours are back
  GET: /v1/balances
  response_json_paths:
    $.balances[*].available: [4680, 460]

- name: it can no longer be extended
  PATCH: /v1/bookings/training
  data: {booking: {duration_minutes: 6000}}
  status: 409

- name: one GPU for ten minutes costs a sixth of an hour
  POST: /v1/bookings
  data: {booking: {site: away, items: [{flavor: card}], duration_minutes: 10}}
  status: 201
  response_json_paths: {$.booking.cost: {gpu-hours: 0.16666666666666666}}

- name: a whole host pays for its whole inventory
  POST: /v1/bookings
  data:
    booking: {items: [{hosts: 1, traits: [CUSTOM_A100], properties: [">=", "$vcpus", "32"]}],
              start: "2027-02-01", duration_minutes: 60}
  status: 201
  response_json_paths: {$.booking.cost: {cpu-hours: 32, gpu-hours: 4}}

- name: a deadline takes the earliest slot that ends by then
  POST: /v1/bookings
  data:
    booking: {items: [{flavor: gpu1}], start: "2027-02-01", duration_minutes: 60,
              deadline: "2027-02-02"}
  status: 201
  response_json_paths: {$.booking.start: "2027-02-01T01:00:00Z"}

- name: a user id of 64 characters works
  POST: /v1/bookings
  request_headers:
    x-auth-token: "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef:astro:member"
  data: {booking: {id: index, items: [{flavor: core}], duration_minutes: 60}}
  status: 201
  response_json_paths: {$.booking.user_id: "/^[0-9a-f]{64}$/"}
