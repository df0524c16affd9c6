fixtures: [ServiceBehindProxy]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: root:admin:admin

tests:
- name: links use the address that the proxy was called at
  GET: /v1
  request_headers:
    forwarded: proto=https;host=cloud.example.org
    x-forwarded-prefix: /credits
  response_json_paths:
    $.version.links[0].href: https://cloud.example.org/credits/v1/

- name: so does Location
  POST: /v1/units
  request_headers: {x-forwarded-proto: https, x-forwarded-host: cloud.example.org}
  data: {unit: {name: a100-hours}}
  status: 201
  response_headers: {location: "https://cloud.example.org/v1/units/a100-hours"}

- name: demo tokens are not believed from another machine
  GET: /v1/units
  request_headers: {x-forwarded-for: 192.0.2.1}
  status: 401

- name: a browser may send a token and a microversion
  OPTIONS: /v1/bookings
  request_headers:
    origin: https://portal.example.org
    access-control-request-method: POST
    access-control-request-headers: x-auth-token, openstack-api-version, content-type
  response_headers:
    access-control-allow-origin: https://portal.example.org
    access-control-allow-methods: POST

- name: a browser may read the headers of a reply
  GET: /v1/units
  request_headers: {origin: "https://portal.example.org"}
  response_headers:
    access-control-allow-origin: https://portal.example.org
    access-control-expose-headers: /Location.*Retry-After.*X-OpenStack-Request-Id/
    vary: /OpenStack-API-Version.*Origin/

- name: another origin is not allowed
  GET: /v1/units
  request_headers: {origin: "https://elsewhere.example.org"}
  response_forbidden_headers: [access-control-allow-origin]

- name: the healthcheck answers a direct request
  GET: /healthcheck

- name: the healthcheck is hidden from requests through the proxy
  GET: /healthcheck
  request_headers: {x-forwarded-for: 192.0.2.1}
  status: 404
