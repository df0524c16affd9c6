# The hosts and flavors of a standalone site. Resources and traits have their Placement names.
hosts:
  # With a count, the hosts are named cpu-1, cpu-2 and so on.
  - name: cpu
    count: 4
    resources:
      VCPU: 64
      # The long form also takes allocation_ratio and max_unit.
      MEMORY_MB: {total: 262144, reserved: 8192}
  - name: gpu
    count: 2
    resources: {VCPU: 32, MEMORY_MB: 262144, CUSTOM_GPU: 4}
    traits: [CUSTOM_A100]
    # Bookings of whole hosts can choose by these.
    properties: {rack: r1}

flavors:
  # A trait is required, or forbidden if it starts with "!", which needs the quotes.
  - name: small
    resources: {VCPU: 2, MEMORY_MB: 8192}
    traits: ["!CUSTOM_A100"]
  - name: gpu1
    resources: {VCPU: 8, MEMORY_MB: 65536, CUSTOM_GPU: 1}
    traits: [CUSTOM_A100]
  # Only the projects with these ids can see or book this one.
  - name: bigmem
    resources: {VCPU: 16, MEMORY_MB: 131072}
    projects: [astro]
