"""Serving the API with gunicorn."""

import ipaddress
from collections.abc import Callable
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication
from oslo_config import cfg


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: dict[str, object], load: Callable[[], WSGIApplication]) -> None:
        self._settings = settings
        self.load = load
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)


def serve(conf: cfg.ConfigOpts, load: Callable[[], WSGIApplication]) -> None:
    host = conf.api.host
    if conf.api.auth_strategy == "demo" and not is_loopback(host):
        raise cfg.Error("[api] auth_strategy = demo believes anyone, so host must be loopback.")
    settings = {
        "bind": f"[{host}]:{conf.api.port}" if ":" in host else f"{host}:{conf.api.port}",
        "workers": conf.api.workers,
        "threads": conf.api.threads,
        "worker_class": "gthread",
        "keepalive": 75,  # longer than a load balancer's, so that it is the one to close
        "timeout": 120,
        "graceful_timeout": 10,
        "proc_name": conf.prog,
        "control_socket_disable": True,
    }
    _Gunicorn(settings, load).run()


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"
