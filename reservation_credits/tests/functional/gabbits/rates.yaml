fixtures: [Service, AstroHasCredit]

defaults:
  request_headers:
    content-type: application/json
    x-auth-token: root:admin:admin

tests:
- name: cores and GPUs have default rates
  GET: /v1/flavors?site=home
  request_headers: &alice {x-auth-token: "alice:astro:member"}
  response_json_paths:
    $.flavors[?name = "gpu1"].cost_per_hour: {cpu-hours: 8, gpu-hours: 1}
    $.flavors[?name = "fpga"].cost_per_hour: null

- name: what has no rate cannot be booked
  POST: /v1/bookings
  request_headers: *alice
  data: {booking: {items: [{flavor: fpga}], duration_minutes: 60}}
  status: 403
  response_json_paths:
    $.errors[0].code: reservation-credits.unpriced
    $.errors[0].detail: /CUSTOM_FPGA/

- name: an admin adds a unit
  POST: /v1/units
  data: {unit: {name: fpga-hours, description: One card for one hour}}
  status: 201

- name: it is at its location
  GET: $LOCATION
  response_json_paths:
    $.unit: {name: fpga-hours, description: One card for one hour}

- name: it cannot be added twice
  POST: /v1/units
  data: {unit: {name: fpga-hours}}
  status: 409

- name: a booking is made at the old rates
  POST: /v1/bookings
  request_headers: *alice
  data: {booking: {id: early, items: [{flavor: small}], start: "2027-01-02", end: "2027-01-03"}}
  status: 201
  response_json_paths: {$.booking.cost: {cpu-hours: 48}}

- name: memory gets a price for each GiB
  POST: /v1/rates
  data: {rate: {resource_class: MEMORY_MB, per: 1024, unit: cpu-hours, amount: 0.25}}
  status: 201

- name: the rate is at its location
  GET: $LOCATION
  response_json_paths:
    $.rate: {id: 8, resource_class: MEMORY_MB, flavor: null, unit: cpu-hours, amount: 0.25,
             per: 1024, largest_share: false, start: "2027-01-01T00:00:00Z", end: null}

- name: the booking keeps its price and only added time pays the new rate
  PATCH: /v1/bookings/early
  request_headers: *alice
  data: {booking: {end: "2027-01-03T01:00"}}
  response_json_paths: {$.booking.cost: {cpu-hours: 52}}

- name: a flavor gets a rate of its own from February
  POST: /v1/rates
  data: {rate: {flavor: small, unit: cpu-hours, amount: 1.5, start: "2027-02-01"}}
  status: 201

- name: each hour of a request pays the rate of its date
  POST: /v1/alternatives
  request_headers: *alice
  data: {items: [{flavor: small}], start: "2027-01-31T23:00", duration_minutes: 120}
  response_json_paths: {$.requested.cost: {cpu-hours: 5.5}}

- name: a rate is for a class or a flavor but not both
  POST: /v1/rates
  data: {rate: {flavor: small, resource_class: VCPU, unit: cpu-hours, amount: 1}}
  status: 400
  response_strings: [either resource_class or flavor]

- name: a rate for an unknown flavor is refused
  POST: /v1/rates
  data: {rate: {flavor: smal, unit: cpu-hours, amount: 1}}
  status: 400
  response_strings: [Invalid flavor]
