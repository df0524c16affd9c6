"""The `openstack credit` and `openstack booking` commands, one module for each noun."""
