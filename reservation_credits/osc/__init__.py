"""The `openstack` plugin. Every `openstack` command imports this package, so keep it empty."""
