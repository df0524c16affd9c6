"""A real OpenStack control plane on loopback, with this service deployed in it.

Keystone, Placement, Glance, Neutron, Nova and Blazar run unmodified from PyPI, on a private
MariaDB, RabbitMQ and memcached. Only the hypervisor is not real: nova-compute uses Nova's own fake
driver, so servers are scheduled, claim resources and reach ACTIVE, but run nothing.

This package uses only the standard library, so that it works in a bare clone.
"""
