fixtures: [Service]

defaults:
  request_headers:
    content-type: application/json

tests:
- name: the reads of Azimuth are off
  GET: /azimuth/allocation
  request_headers: {authorization: Bearer}
  status: 404
  response_strings: ["[azimuth] token"]

- name: the hook refuses a request without a token
  POST: /v1/enforcement/check-create
  data: {context: {}, lease: {}}
  status: 403
  response_json_paths: &refusal {$.message: /do not share a token/}

- name: the hook refuses an empty token
  POST: /v1/enforcement/check-update
  request_headers: {x-auth-token: ""}
  data: {context: {}, lease: {}, current_lease: {}}
  status: 403
  response_json_paths: *refusal

- name: the hook refuses the word for no token
  POST: /v1/enforcement/on-end
  request_headers: {x-auth-token: None}
  data: {context: {}, lease: {}}
  status: 403
  response_json_paths: *refusal
