# A small science cloud: 20 ordinary hosts, 2 with more memory, and 8 with four GPUs each.
hosts:
  - {name: gpu, count: 8, resources: {VCPU: 64, MEMORY_MB: 524288, CUSTOM_GPU: 4}}
  - {name: cpu, count: 20, resources: {VCPU: 64, MEMORY_MB: 262144}}
  - {name: himem, count: 2, resources: {VCPU: 64, MEMORY_MB: 1048576}}
flavors:
  - {name: small, resources: {VCPU: 4, MEMORY_MB: 16384}}
  - {name: large, resources: {VCPU: 16, MEMORY_MB: 65536}}
  - {name: huge, resources: {VCPU: 32, MEMORY_MB: 131072}}
  - {name: gpu1, resources: {VCPU: 16, MEMORY_MB: 131072, CUSTOM_GPU: 1}}
  - {name: gpu2, resources: {VCPU: 32, MEMORY_MB: 262144, CUSTOM_GPU: 2}}
  - {name: gpu4, resources: {VCPU: 64, MEMORY_MB: 524288, CUSTOM_GPU: 4}}
