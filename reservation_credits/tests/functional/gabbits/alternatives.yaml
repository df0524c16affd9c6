fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: alice:astro:member

tests:
- name: what fits has a price and no alternatives
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1, count: 4}], duration_minutes: 1440}
  response_json_paths:
    $.alternatives: []
    $.requested: {site: home, start: "2027-01-01T00:00:00Z", end: "2027-01-02T00:00:00Z",
                  cost: {cpu-hours: 768, gpu-hours: 96}, fits: true, affordable: true,
                  shortfall: {}, blocked_by: [], reason: null}

- name: what costs too much has its shortfall
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1, count: 4}], duration_minutes: 8640}
  response_json_paths:
    $.requested.fits: true
    $.requested.affordable: false
    $.requested.shortfall: {gpu-hours: 76}

- name: three of four GPUs are taken for a day
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1, count: 3}], duration_minutes: 1440}}
  status: 201

- name: asking for two offers one now or two later
  POST: /v1/bookings
  data: {booking: {items: [{flavor: gpu1, count: 2}], duration_minutes: 60}}
  status: 409
  response_json_paths:
    $.errors[0].blocked_by: /CUSTOM_GPU/
    $.errors[0].alternatives[?kind = "fewer"].start: "2027-01-01T00:00:00Z"
    $.errors[0].alternatives[?kind = "fewer"].items: [{flavor: gpu1, count: 1}]
    $.errors[0].alternatives[0].kind: later
    $.errors[0].alternatives[0].start: "2027-01-02T00:00:00Z"

- name: the question gets the same answer
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1, count: 2}], duration_minutes: 60, kinds: [later]}
  response_json_paths:
    $.requested.fits: false
    $.alternatives[0]: {kind: later, site: home, start: "2027-01-02T00:00:00Z",
                        end: "2027-01-02T01:00:00Z", items: [{flavor: gpu1, count: 2}],
                        cost: {cpu-hours: 16, gpu-hours: 2}, affordable: true}

- name: the offer can be booked unchanged
  POST: /v1/bookings
  data:
    booking:
      site: $RESPONSE['$.alternatives[0].site']
      start: $RESPONSE['$.alternatives[0].start']
      end: $RESPONSE['$.alternatives[0].end']
      items: $RESPONSE['$.alternatives[0].items']
  status: 201

- name: what can never fit has no later slot
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1, count: 5}], duration_minutes: 60, kinds: [later]}
  response_json_paths: {$.requested.fits: false, $.alternatives: []}

- name: an unknown ranking is refused with those that exist
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1}], duration_minutes: 60, ranking: best}
  status: 400
  response_strings: [earliest]

- name: a member cannot ask for another project
  POST: /v1/alternatives
  data: {items: [{flavor: gpu1}], duration_minutes: 60, project_id: bio}
  status: 403
