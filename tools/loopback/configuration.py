"""The configuration files of the OpenStack services and of their clients."""

import json
import shutil

from tools.loopback import ini, layout, mariadb
from tools.loopback.layout import ETC, STATE


def write_services() -> None:
    (ETC / "rabbit-plugins").write_text("[].\n")
    for service, paste in (
        ("nova", "api-paste.ini"),
        ("neutron", "api-paste.ini"),
        ("glance", "glance-api-paste.ini"),
    ):
        shutil.copy(layout.VENV / "etc" / service / paste, ETC / f"{service}-paste.ini")
    ini.write(ETC / "keystone.conf", _keystone())
    ini.write(ETC / "placement.conf", _placement())
    ini.write(ETC / "glance-api.conf", _glance())
    ini.write(ETC / "neutron.conf", _neutron())
    ini.write(ETC / "nova.conf", _nova())
    ini.write(layout.BLAZAR_CONF, _blazar())
    for name, size in layout.HOSTS.items():
        _write_compute_host(name, size)


def write_clouds_yaml() -> None:
    clouds = {
        name: {"region_name": layout.REGION, "auth": password_auth(account.user, account.project)}
        for name, account in layout.ACCOUNTS.items()
    }
    layout.CLOUDS_YAML.write_text(json.dumps({"clouds": clouds}, indent=1))


def password_auth(user: str, project: str) -> dict[str, str]:
    return {
        "auth_url": layout.endpoint("keystone"),
        "username": user,
        "password": layout.PASSWORD,
        "project_name": project,
        "user_domain_name": "Default",
        "project_domain_name": "Default",
    }


def service_auth(user: str) -> dict[str, object]:
    return {"auth_type": "password", **password_auth(user, "service")}


def keystone_authtoken(user: str) -> dict[str, object]:
    return _client_of(user) | {
        "www_authenticate_uri": layout.url("keystone"),
        "memcached_servers": layout.MEMCACHED,
    }


def _client_of(user: str) -> dict[str, object]:
    return service_auth(user) | {"region_name": layout.REGION}


def _common(service: str) -> ini.Sections:
    return {
        "database": {"connection": mariadb.url(service)},
        "oslo_concurrency": {"lock_path": layout.RUN},
        "keystone_authtoken": keystone_authtoken(service),
    }


def _keystone() -> ini.Sections:
    return {
        "database": {"connection": mariadb.url("keystone")},
        "cache": {
            "enabled": True,
            "backend": "dogpile.cache.memcached",
            "memcache_servers": layout.MEMCACHED,
        },
        "identity": {"password_hash_rounds": 4},  # Blazar logs in anew for most calls
        "token": {"expiration": 86400},
        "fernet_tokens": {"key_repository": ETC / "fernet"},
        "fernet_receipts": {"key_repository": ETC / "fernet"},
        "credential": {"key_repository": ETC / "credential"},
    }


def _placement() -> ini.Sections:
    return {**_common("placement"), "placement_database": {"connection": mariadb.url("placement")}}


def _glance() -> ini.Sections:
    return {
        **_common("glance"),
        "DEFAULT": {"enabled_backends": "files:file"},
        "paste_deploy": {"flavor": "keystone", "config_file": ETC / "glance-paste.ini"},
        "glance_store": {"default_backend": "files"},
        "files": {"filesystem_store_datadir": STATE / "images"},
        "os_glance_staging_store": {"filesystem_store_datadir": STATE / "staging"},
        "os_glance_tasks_store": {"filesystem_store_datadir": STATE / "tasks"},
    }


def _neutron() -> ini.Sections:
    return {
        **_common("neutron"),
        "DEFAULT": {
            "core_plugin": "ml2",
            "transport_url": layout.TRANSPORT_URL,
            "state_path": STATE,
            "api_paste_config": ETC / "neutron-paste.ini",
            "rpc_workers": 0,
            "dhcp_agent_notification": False,
            "notify_nova_on_port_status_changes": False,
            "notify_nova_on_port_data_changes": False,
        },
        "ml2": {"type_drivers": "local,flat", "tenant_network_types": "local"},
    }


def _nova() -> ini.Sections:
    return {
        **_common("nova"),
        "DEFAULT": {
            "transport_url": layout.TRANSPORT_URL,
            "state_path": STATE,
            "my_ip": layout.ADDRESS,
            "host": "controller",
            "compute_driver": "fake.FakeDriverWithoutFakeNodes",
            "reserved_host_memory_mb": 0,
            "cpu_allocation_ratio": 1.0,
            "ram_allocation_ratio": 1.0,
            "disk_allocation_ratio": 1.0,
        },
        "api_database": {"connection": mariadb.url("nova_api")},
        "wsgi": {"api_paste_config": ETC / "nova-paste.ini"},
        "conductor": {"workers": 1},
        "scheduler": {"workers": 1},
        "vnc": {"enabled": False},
        "quota": {"instances": -1, "cores": -1, "ram": -1},
        "placement": _client_of("nova"),
        "neutron": _client_of("nova"),
        "service_user": _client_of("nova") | {"send_service_user_token": True},
        "notifications": {"notification_format": "versioned"},
        "oslo_messaging_notifications": {"driver": "messagingv2"},
        "filter_scheduler": {
            "available_filters": [
                "nova.scheduler.filters.all_filters",
                "blazarnova.scheduler.filters.blazar_filter.BlazarFilter",
            ],
            "enabled_filters": (
                "ComputeFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,BlazarFilter"
            ),
        },
        "blazar:physical:host": {"allow_preemptibles": True},
    }


def _blazar() -> ini.Sections:
    return {
        **_common("blazar"),
        "DEFAULT": {
            "transport_url": layout.TRANSPORT_URL,
            "host": layout.ADDRESS,
            "os_auth_host": layout.ADDRESS,
            "os_auth_port": layout.PORTS["keystone"],
            "os_admin_username": "blazar",
            "os_admin_password": layout.PASSWORD,
            "os_admin_project_name": "service",
            "os_region_name": layout.REGION,
        },
        "manager": {
            "plugins": "physical.host.plugin,virtual.instance.plugin,flavor.instance.plugin"
        },
        "oslo_messaging_notifications": {"driver": "messagingv2"},
    }


def _write_compute_host(name: str, size: layout.Size) -> None:
    providers = STATE / name / "providers"
    providers.mkdir(parents=True)
    sections: ini.Sections = {
        "DEFAULT": {"host": name, "state_path": STATE / name},
        "compute": {"provider_config_location": providers},
    }
    ini.write(ETC / f"{name}.conf", sections)
    if size.gpus:
        provider = {
            "identification": {"name": name},
            "inventories": {"additional": [{"CUSTOM_GPU": {"total": size.gpus}}]},
            "traits": {"additional": ["CUSTOM_A100"]},
        }
        document = {"meta": {"schema_version": "1.0"}, "providers": [provider]}
        (providers / "gpu.yaml").write_text(json.dumps(document))
