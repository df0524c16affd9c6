fixtures: [Service]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: root:admin:admin

tests:
- name: a large grant lasts the year
  POST: /v1/grants
  data:
    grant: {id: year, project_id: overlap, unit: cpu-hours, amount: 1000, end: "2028-01-01"}
  status: 201

- name: a small one ends sooner
  POST: /v1/grants
  data:
    grant: {id: month, project_id: overlap, unit: cpu-hours, amount: 50, end: "2027-02-01"}
  status: 201

- name: a booking may cost more than the small one
  POST: /v1/bookings
  request_headers: {x-auth-token: "olga:overlap:member"}
  data:
    booking: {id: hundred, items: [{flavor: core, count: 10}], start: "2027-01-02",
              duration_minutes: 600}
  status: 201

- name: the grant that expires first is drawn first
  GET: /v1/grants?project_id=overlap
  response_json_paths:
    $.grants[*].available: [950, 0]

- name: a third grant would now be drawn first
  POST: /v1/grants
  data:
    grant: {id: week, project_id: overlap, unit: cpu-hours, amount: 200, end: "2027-01-08"}
  status: 201

- name: the booking is cancelled
  DELETE: /v1/bookings/hundred
  status: 204

- name: the refund goes to the grants that paid
  GET: /v1/grants?project_id=overlap
  response_json_paths:
    $.grants[*].available: [1000, 50, 200]
    $.grants[*].used: [0, 0, 0]

- name: a project has only the next quarter
  POST: /v1/grants
  data:
    grant: {id: q2, project_id: astro, unit: cpu-hours, amount: 100, start: "2027-04-01",
            end: "2027-07-01"}
  status: 201

- name: it can book inside that quarter
  POST: /v1/bookings
  request_headers: &alice {x-auth-token: "alice:astro:member"}
  data: {booking: {items: [{flavor: core}], start: "2027-05-01", duration_minutes: 60}}
  status: 201

- name: it gets this quarter too
  POST: /v1/grants
  data:
    grant: {id: q1, project_id: astro, unit: cpu-hours, amount: 100, end: "2027-04-01"}
  status: 201

- name: it books the next quarter again
  POST: /v1/bookings
  request_headers: *alice
  data: {booking: {items: [{flavor: core}], start: "2027-05-02", duration_minutes: 60}}
  status: 201

- name: only that quarter is drawn
  GET: /v1/grants?project_id=astro
  response_json_paths:
    $.grants[*].id: [q2, q1]
    $.grants[*].status: [future, current]
    $.grants[*].available: [98, 100]

- name: it books four hours across the boundary
  POST: /v1/bookings
  request_headers: *alice
  data:
    booking: {id: across, items: [{flavor: core}], start: "2027-03-31T22:00",
              duration_minutes: 240}
  status: 201

- name: each grant pays two hours
  GET: /v1/entries?project_id=astro&booking_id=across
  response_json_paths:
    $.entries[?grant_id = "q1"].amount: -2
    $.entries[?grant_id = "q2"].amount: -2

- name: booking past the last grant names the date on which credit ends
  POST: /v1/bookings
  request_headers: *alice
  data: {booking: {items: [{flavor: core}], start: "2027-06-30T23:00", duration_minutes: 180}}
  status: 403
  response_json_paths:
    $.errors[0].code: reservation-credits.insufficient_credits
    $.errors[0].detail: /2027-07-01/
    $.errors[0].shortfall: {cpu-hours: 2}

- name: a booking settles normally after its grants have expired
  GET: /v1/bookings/across
  request_headers: {test-wait-minutes: "525600"}
  response_json_paths: {$.booking.status: ended, $.booking.cost: {cpu-hours: 4}}

- name: and the expired grants show what was used
  GET: /v1/grants?project_id=astro
  response_json_paths:
    $.grants[*].status: [expired, expired]
    $.grants[*].used: [4, 2]
