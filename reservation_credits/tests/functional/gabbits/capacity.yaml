fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: alice:astro:member

tests:
- name: an empty site is free for the coming week
  GET: /v1/capacity?flavor=gpu1
  response_json_paths:
    $.capacity:
    - site: home
      flavor: gpu1
      total: 4
      periods: [{start: "2027-01-01T00:00:00Z", end: "2027-01-08T00:00:00Z", free: 4}]

- name: two GPUs are taken all day which leaves room for two
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1, count: 2}], duration_minutes: 1440}}
  status: 201

- name: one is booked from nine to ten
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1}], start: "2027-01-01T09:00", duration_minutes: 60}}
  status: 201

- name: one is booked from eleven to twelve
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1}], start: "2027-01-01T11:00", duration_minutes: 60}}
  status: 201

- name: a period ends wherever the number changes
  GET: /v1/capacity?flavor=gpu1&end=2027-01-03
  response_json_paths:
    $.capacity[0].periods[*].free: [2, 1, 2, 1, 2, 4]

- name: with a step the number holds for the whole of it
  GET: /v1/capacity?flavor=gpu1&end=2027-01-03&step_minutes=720
  response_json_paths:
    $.capacity[0].periods[*].free: [1, 2, 4, 4]

- name: one more fits from nine to twelve
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1}], start: "2027-01-01T09:00", end: "2027-01-01T12:00"}}
  status: 201

- name: one host is free only until noon
  POST: /v1/bookings
  data:
    booking: {site: away, items: [{hosts: 1, properties: {id: twin-a}}],
              start: "2027-01-01T12:00", end: "2027-01-02"}
  status: 201

- name: the other only from noon
  POST: /v1/bookings
  data:
    booking: {site: away, items: [{hosts: 1, properties: {id: twin-b}}], end: "2027-01-01T12:00"}
  status: 201

- name: a GPU across noon does not fit since instances do not move
  POST: /v1/bookings
  data:
    booking: {site: away, items: [{flavor: card}], start: "2027-01-01T11:00",
              duration_minutes: 120}
  status: 409
  response_json_paths:
    $.errors[0].alternatives[0].start: "2027-01-01T12:00:00Z"

- name: an admin sees what is free on each host
  GET: /v1/hosts?site=away&end=2027-01-02
  request_headers: {x-auth-token: "root:admin:admin"}
  response_json_paths:
    $.hosts[*].name: [twin-a, twin-b]
    $.hosts[0].periods[*].free: [{CUSTOM_GPU: 3}, {CUSTOM_GPU: 0}]

- name: an unknown flavor is refused
  GET: /v1/capacity?flavor=gpu2
  status: 400
  response_strings: [Invalid flavor]
