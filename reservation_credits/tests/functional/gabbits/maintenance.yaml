fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: root:admin:admin

tests:
- name: a GPU is booked
  POST: /v1/bookings
  request_headers: &alice {x-auth-token: "alice:astro:member"}
  data: {booking: {id: hit, items: [{flavor: gpu1}], start: "2027-01-02", end: "2027-01-03"}}
  status: 201

- name: a window lists the bookings that it hits
  POST: /v1/maintenance-windows
  data:
    maintenance_window: {hosts: [gpu-a], start: "2027-01-02T12:00", end: "2027-01-04",
                         reason: Firmware}
  status: 201
  response_json_paths: {$.maintenance_window.booking_ids: [hit]}

- name: the window is at its location
  GET: $LOCATION
  response_json_paths:
    $.maintenance_window.site: home
    $.maintenance_window.hosts: [gpu-a]
    $.maintenance_window.reason: Firmware

- name: the booking is left alone
  GET: /v1/bookings/hit
  response_json_paths:
    $.booking.status: scheduled
    $.booking.items[0].host_names: [gpu-a]

- name: nothing is over-booked
  GET: /v1/problems
  response_json_paths: {$.problems: []}

- name: a new booking is offered the end of the window
  POST: /v1/bookings
  request_headers: *alice
  data: &during {booking: {items: [{flavor: gpu1}], start: "2027-01-03", duration_minutes: 60}}
  status: 409
  response_json_paths:
    $.errors[0].alternatives[0].start: "2027-01-04T00:00:00Z"

- name: an unknown host is refused
  POST: /v1/maintenance-windows
  data: {maintenance_window: {hosts: [gpu-z], end: "2027-01-04"}}
  status: 400
  response_strings: [gpu-z]

- name: the other site has no windows
  GET: /v1/maintenance-windows?site=away
  response_json_paths: {$.maintenance_windows: []}

- name: the window is removed
  DELETE: $HISTORY['a window lists the bookings that it hits'].$LOCATION
  status: 204

- name: it is gone
  GET: $LAST_URL
  status: 404

- name: its time can be booked
  POST: /v1/bookings
  request_headers: *alice
  data: *during
  status: 201
