fixtures: [Service]

defaults:
  request_headers:
    content-type: application/json

tests:
- name: the root lists versions without a token
  GET: /
  response_headers: {content-type: application/json}
  response_json_paths:
    $.versions[0].id: v1.0
    $.versions[0].status: CURRENT
    $.versions[0].min_version: "1.0"
    $.versions[0].max_version: "1.0"
    $.versions[0].links[?rel = "self"].href: $SCHEME://$NETLOC/v1/

- name: the self link leads to the version
  GET: $RESPONSE['$.versions[0].links[0].href']
  response_json_paths: {$.version.id: v1.0}

- name: no microversion means the minimum
  GET: /v1
  response_headers:
    openstack-api-version: reservation-credits 1.0
    vary: OpenStack-API-Version

- name: latest is echoed as a number
  GET: /v1
  request_headers: {openstack-api-version: reservation-credits latest}
  response_headers: {openstack-api-version: reservation-credits 1.0}

- name: versions for other services are ignored
  GET: /v1
  request_headers: {openstack-api-version: "compute 2.95, reservation-credits 1.0"}
  response_headers: {openstack-api-version: reservation-credits 1.0}

- name: a malformed microversion is 400
  GET: /v1
  request_headers: {openstack-api-version: reservation-credits one}
  status: 400
  response_json_paths:
    $.errors[0].detail: /OpenStack-API-Version/

- name: a microversion out of range is 406 with the range
  GET: /v1
  request_headers: {openstack-api-version: reservation-credits 1.1}
  status: 406
  response_headers: {vary: OpenStack-API-Version}
  response_json_paths:
    $.errors[0].min_version: "1.0"
    $.errors[0].max_version: "1.0"

- name: an error has the fields of the guideline
  GET: /v1/nothing
  status: 404
  response_headers:
    content-type: application/json
    x-openstack-request-id: /^req-[0-9a-f-]{36}$/
  response_json_paths:
    $.errors[0].code: reservation-credits.not_found
    $.errors[0].status: 404
    $.errors[0].title: Not found
    $.errors[0].detail: There is nothing at this path.
    $.errors[0].request_id: /^req-[0-9a-f-]{36}$/
    $.errors[0].links[0].rel: help

- name: a missing token is 401 with a challenge
  GET: /v1/bookings
  status: 401
  response_headers: {www-authenticate: Demo}
  response_json_paths:
    $.errors[0].code: reservation-credits.unauthorized

- name: a wrong method is 405 with those that are allowed
  PUT: /v1/bookings/any
  status: 405
  response_headers: {allow: "DELETE, GET, HEAD, PATCH"}

- name: a path without GET has no HEAD either
  HEAD: /v1/alternatives
  status: 405
  response_headers: {allow: POST}

- name: HEAD gives the headers of GET
  HEAD: /v1/units
  request_headers: {x-auth-token: "alice:astro:reader"}
  response_headers:
    content-type: application/json
    content-length: /^[1-9]\d+$/

- name: a trailing slash makes no difference
  GET: /v1/units/
  request_headers: {x-auth-token: "alice:astro:reader"}
  response_json_paths: {$.units.`len`: 2}

- name: an unknown parameter is 400
  GET: /v1/bookings?colour=red
  request_headers: {x-auth-token: "alice:astro:reader"}
  status: 400
  response_strings: [colour]

- name: a parameter cannot change the method
  GET: /v1/units?_method=post
  request_headers: {x-auth-token: "root:admin:admin"}
  data: {unit: {name: sneaked}}
  status: 400
  response_strings: [_method]

- name: an unknown field is 400
  POST: /v1/units
  request_headers: {x-auth-token: "root:admin:admin"}
  data: {unit: {name: a100-hours, colour: red}}
  status: 400
  response_strings: [colour]

- name: the healthcheck needs no token
  GET: /healthcheck

- name: the healthcheck answers HEAD
  HEAD: /healthcheck
  status: 204

- name: proxy headers are ignored by default
  GET: /v1
  request_headers: {forwarded: proto=https;host=cloud.example.org}
  response_json_paths:
    $.version.links[0].href: $SCHEME://$NETLOC/v1/

- name: no origin is allowed by default
  GET: /v1
  request_headers: {origin: "https://portal.example.org"}
  response_forbidden_headers: [access-control-allow-origin]
