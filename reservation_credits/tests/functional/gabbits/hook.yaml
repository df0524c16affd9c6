fixtures: [ServiceWithTokens]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: for-blazar

tests:
- name: a lease with only a floating IP passes without credit
  POST: /v1/enforcement/check-create
  data: &address
    context: &context {project_id: astro, user_id: alice, region_name: RegionOne}
    lease:
      start_date: "2027-01-02T00:00:00"
      end_date: "2027-01-02T01:00:00"
      reservations: [{resource_type: "virtual:floatingip", amount: 1}]
  status: 204

- name: a wrong token is refused in the shape that Blazar passes on
  POST: /v1/enforcement/check-create
  request_headers: {x-auth-token: for-azimuth}
  data: *address
  status: 403
  response_json_paths:
    $: {message: Blazar and the booking service do not share a token; ask an operator.}

- name: the token of an admin is no substitute
  POST: /v1/enforcement/on-end
  request_headers: {x-auth-token: "root:admin:admin"}
  data: *address
  status: 403

- name: the token is checked before the body is read
  POST: /v1/enforcement/check-update
  request_headers: {x-auth-token: for-blaza}
  data: not JSON
  status: 403

- name: the token opens nothing else
  GET: /v1/bookings
  status: 401

- name: a lease that the project cannot pay for is refused with the shortfall
  POST: /v1/enforcement/check-create
  data:
    context: *context
    lease:
      start_date: "2027-01-02T00:00:00"
      end_date: "2027-01-02T01:00:00"
      reservations: [{resource_type: "flavor:instance", flavor_id: small, amount: 3}]
  status: 403
  response_json_paths: {$.message: /6 cpu-hours/}

- name: a malformed lease is 400 and names what it lacks
  POST: /v1/enforcement/check-create
  data: {context: *context, lease: {}}
  status: 400
  response_strings: [reservations]
