fixtures: [ServiceWithTokens, AstroHasCredit, DebtorOwesTenHours]

defaults:
  request_headers:
    content-type: application/json
    authorization: Bearer for-azimuth

tests:
- name: a wrong token is refused
  GET: /azimuth/allocation
  request_headers: {authorization: Bearer for-blazar}
  status: 401
  response_headers: {www-authenticate: Bearer}

- name: the token of an admin is no substitute
  GET: /azimuth/allocation
  request_headers: &admin {authorization: "", x-auth-token: "root:admin:admin"}
  status: 401

- name: a second grant overlaps the first
  POST: /v1/grants
  request_headers: *admin
  data: {grant: {project_id: astro, unit: gpu-hours, amount: 10.5, end: "2027-07-01"}}
  status: 201

- name: another project has only a future grant
  POST: /v1/grants
  request_headers: *admin
  data:
    grant: {project_id: bio, unit: gpu-hours, amount: 9, start: "2027-04-01", end: "2027-07-01"}
  status: 201

- name: a GPU is booked for ninety minutes
  POST: /v1/bookings
  request_headers: {x-auth-token: "alice:astro:member"}
  data: {booking: {items: [{flavor: gpu1}], start: "2027-01-02", duration_minutes: 90}}
  status: 201

- name: each project has exactly one account
  GET: /azimuth/resource_provider_account
  response_json_paths:
    $.`len`: 4
    $[?project_id = "astro"]: {project_id: astro, account: astro}
    $[?project_id = "bio"]: {project_id: bio, account: bio}

- name: overlapping grants make one allocation and future ones none
  GET: /azimuth/allocation
  response_json_paths:
    $[/account][*].account: [astro, debtor, payer]
    $[?account = "astro"]:
      {id: astro, account: astro, start: "2027-01-01T00:00:00Z", end: "2027-07-01T00:00:00Z"}

- name: its resources have a whole allocation and what is left
  GET: /azimuth/allocation/astro/resources
  response_strings: ['"allocated_resource_hours":511,']
  response_json_paths:
    $:
    - {resource_class: {name: CPU}, allocated_resource_hours: 5000, resource_hours: 4988}
    - {resource_class: {name: GPU}, allocated_resource_hours: 511, resource_hours: 509}

- name: a debtor has a negative balance
  GET: /v1/balances?project_id=debtor
  request_headers: *admin
  response_json_paths:
    $.balances[0].available: -10

- name: but Azimuth is never shown a negative remainder
  GET: /azimuth/allocation/debtor/resources
  response_json_paths:
    $: [{resource_class: {name: CPU}, allocated_resource_hours: 5, resource_hours: 0}]

- name: an unknown allocation is still a list
  GET: /azimuth/allocation/nobody/resources
  response_json_paths: {$: []}

- name: accounts take a trailing slash
  GET: /azimuth/resource_provider_account/
  response_json_paths: {$.`len`: 4}

- name: resources take a trailing slash
  GET: /azimuth/allocation/astro/resources/
  response_json_paths: {$.`len`: 2}

- name: next quarter the future grant is the current one
  GET: /azimuth/allocation/
  request_headers: {test-wait-minutes: "129600"}
  response_json_paths:
    $[/account][*].account: [astro, bio]
