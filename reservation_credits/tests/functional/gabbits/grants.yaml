fixtures: [Service]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: carol:committee:allocator

tests:
- name: an allocator grants credit
  POST: /v1/grants
  data: &grant
    grant: {id: rac-17, project_id: astro, unit: cpu-hours, amount: 100, end: "2027-04-01",
            reference: RAC-17, reason: Spring round}
  status: 201
  response_headers: {location: $SCHEME://$NETLOC/v1/grants/rac-17}

- name: the project sees it
  GET: $LOCATION
  request_headers: &alice {x-auth-token: "alice:astro:member"}
  response_json_paths:
    $.grant: {id: rac-17, project_id: astro, project_name: astro, unit: cpu-hours, amount: 100,
              used: 0, reserved: 0, available: 100, start: "2027-01-01T00:00:00Z",
              end: "2027-04-01T00:00:00Z", reference: RAC-17, status: current,
              created_at: "2027-01-01T00:00:00Z"}

- name: a repeat returns the original
  POST: /v1/grants
  data: *grant
  response_json_paths: {$.grant.amount: 100}

- name: other content under the same id is a conflict
  POST: /v1/grants
  data: {grant: {id: rac-17, project_id: astro, unit: cpu-hours, amount: 7, end: "2027-04-01"}}
  status: 409

- name: a member cannot grant credit to their own project
  POST: /v1/grants
  request_headers: *alice
  data: {grant: {project_id: astro, unit: cpu-hours, amount: 100, end: "2027-04-01"}}
  status: 403

- name: a negative amount is refused
  POST: /v1/grants
  data: {grant: {project_id: astro, unit: cpu-hours, amount: -1, end: "2027-04-01"}}
  status: 400
  response_strings: [grant.amount]

- name: an end before the start is refused
  POST: /v1/grants
  data:
    grant: {project_id: astro, unit: cpu-hours, amount: 1, start: "2027-04-01", end: "2027-03-01"}
  status: 400
  response_strings: [Invalid end]

- name: an unknown unit is refused with those that exist
  POST: /v1/grants
  data: {grant: {project_id: astro, unit: gpu, amount: 1, end: "2027-04-01"}}
  status: 400
  response_strings: ["cpu-hours, gpu-hours"]

- name: none of those changed anything
  GET: /v1/entries?all_projects=true
  response_json_paths:
    $.entries.`len`: 1
    $.entries[0].actor: carol
    $.entries[0].reason: Spring round

- name: the project spends 30
  POST: /v1/bookings
  request_headers: *alice
  data: {booking: {items: [{flavor: core, count: 3}], start: "2027-01-02", duration_minutes: 600}}
  status: 201

- name: the grant is set to 150
  PATCH: /v1/grants/rac-17
  data: {grant: {amount: 150}}

- name: setting it again adds nothing
  PATCH: /v1/grants/rac-17
  data: {grant: {amount: 150}}
  response_json_paths: {$.grant.available: 120}

- name: it cannot be set below what is spent
  PATCH: /v1/grants/rac-17
  data: {grant: {amount: 20}}
  status: 409
  response_strings: [30 cpu-hours]

- name: it cannot end before what it has paid for
  PATCH: /v1/grants/rac-17
  data: {grant: {end: "2027-01-02T05:00"}}
  status: 409

- name: an offset is converted and seconds are dropped
  PATCH: /v1/grants/rac-17
  data: {grant: {end: "2027-05-01T02:00:59+02:00"}}
  response_json_paths: {$.grant.end: "2027-05-01T00:00:00Z"}

- name: the balance divides what has passed from what is to come
  GET: /v1/balances?project_id=astro
  request_headers: {test-wait-minutes: "1499"}
  response_json_paths:
    $.balances:
    - {project_id: astro, project_name: astro, unit: cpu-hours, granted: 150, used: 3,
       reserved: 27, available: 120}

- name: a balance in the past has used less
  GET: /v1/balances?project_id=astro&at=2027-01-02T01:20+01:00
  response_json_paths:
    $.balances[0].used: 1

- name: after the grant there is no balance
  GET: /v1/balances?project_id=astro&at=2027-05-01
  response_json_paths: {$.balances: []}

- name: grants are found by reference
  GET: /v1/grants?reference=RAC-17
  response_json_paths:
    $.grants[0].id: rac-17

- name: and not by another
  GET: /v1/grants?reference=RAC-18
  response_json_paths: {$.grants: []}

- name: revoking takes what is left
  DELETE: /v1/grants/rac-17?reason=Withdrawn
  status: 204

- name: revoking again changes nothing
  DELETE: /v1/grants/rac-17
  status: 204

- name: the revoked grant still covers its booking
  GET: /v1/grants/rac-17
  response_json_paths: {$.grant.status: revoked, $.grant.amount: 30, $.grant.available: 0}

- name: the ledger tells the story
  GET: /v1/entries?project_id=astro
  response_json_paths:
    $.entries[*].kind: [grant, charge, adjustment, adjustment, revocation]
    $.entries[*].amount: [100, -30, 50, 0, -120]
    $.entries[4].reason: Withdrawn

- name: entries are found by date
  GET: /v1/entries?project_id=astro&since=2027-01-02&until=2027-01-03
  response_json_paths:
    $.entries[*].kind: revocation
