hosts:
  - {name: cpu, count: 4, resources: {VCPU: 64, MEMORY_MB: 262144}}
  - {name: gpu, count: 2, resources: {VCPU: 32, MEMORY_MB: 262144, CUSTOM_GPU: 4}, traits: [CUSTOM_A100]}
flavors:
  - {name: small, resources: {VCPU: 2, MEMORY_MB: 8192}}
  - {name: large, resources: {VCPU: 16, MEMORY_MB: 65536}}
  - {name: gpu1, resources: {VCPU: 8, MEMORY_MB: 65536, CUSTOM_GPU: 1}, traits: [CUSTOM_A100]}
