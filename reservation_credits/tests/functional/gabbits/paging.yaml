fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: root:astro:admin

tests:
- name: another project has credit
  POST: /v1/grants
  data:
    grant: {id: a-bio, project_id: bio, unit: cpu-hours, amount: 1, end: "2027-04-01"}
  status: 201

- name: booking z is made
  POST: /v1/bookings
  data: {booking: {id: z, name: "a & b", items: [{flavor: core}], duration_minutes: 60}}
  status: 201

- name: booking a is made
  POST: /v1/bookings
  data: {booking: {id: a, name: "a & b", items: [{flavor: core}], duration_minutes: 60}}
  status: 201

- name: cpu-a gets a maintenance window
  POST: /v1/maintenance-windows
  data: {maintenance_window: {hosts: [cpu-a], end: "2027-01-02"}}
  status: 201

- name: cpu-b gets a maintenance window
  POST: /v1/maintenance-windows
  data: {maintenance_window: {hosts: [cpu-b], end: "2027-01-02"}}
  status: 201

- name: the first page of grants links to the next
  GET: /v1/grants?limit=2
  response_json_paths:
    $.grants[*].id: [cpu, gpu]
    $.links[0].rel: next

- name: the last page of grants has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.grants[*].id: a-bio
    $.links: []

- name: the first page of balances links to the next
  GET: /v1/balances?all_projects=true&limit=2
  response_json_paths:
    $.balances[*].granted: [5000, 500]
    $.links[0].rel: next

- name: the last page of balances has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.balances[*].granted: 1
    $.links: []

- name: the first page of entries links to the next
  GET: /v1/entries?unit=cpu-hours&limit=2
  response_json_paths:
    $.entries[*].kind: [grant, charge]
    $.links[0].rel: next

- name: the last page of entries has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.entries[*].kind: charge
    $.links: []

- name: the first page of rates links to the next
  GET: /v1/rates?limit=5
  response_json_paths:
    $.rates[*].id: [1, 2, 3, 4, 5]
    $.links[0].rel: next

- name: the last page of rates has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.rates[*].id: [6, 7]
    $.links: []

- name: the first page of bookings links to the next
  GET: /v1/bookings?name=a+%26+b&limit=1
  response_json_paths:
    $.bookings[*].id: z
    $.links[0].rel: next

- name: the last page of bookings has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.bookings[*].id: a
    $.links: []

- name: the first page of windows links to the next
  GET: /v1/maintenance-windows?limit=1
  response_json_paths:
    $.maintenance_windows[*].hosts: [cpu-a]
    $.links[0].rel: next

- name: the last page of windows has no link
  GET: $RESPONSE['$.links[0].href']
  response_json_paths:
    $.maintenance_windows[*].hosts: [cpu-b]
    $.links: []

- name: an unknown marker is refused
  GET: /v1/bookings?marker=missing
  status: 400
  response_strings: [Invalid marker]

- name: a limit of nothing is refused
  GET: /v1/bookings?limit=0
  status: 400
  response_strings: [Invalid limit]
