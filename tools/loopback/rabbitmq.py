"""The cloud's RabbitMQ server."""

import json

from tools.loopback import layout, processes

_LOOPBACK_ONLY = "-kernel inet_dist_use_interface {127,0,0,1}"
_ENVIRONMENT = {
    "HOME": layout.STATE,  # for the Erlang cookie
    "ERL_EPMD_ADDRESS": layout.ADDRESS,
    "ERL_EPMD_PORT": layout.PORTS["epmd"],
    "RABBITMQ_CTL_ERL_ARGS": _LOOPBACK_ONLY,
    "RABBITMQ_DIST_PORT": layout.PORTS["erlang"],
    "RABBITMQ_ENABLED_PLUGINS_FILE": layout.ETC / "rabbit-plugins",
    "RABBITMQ_LOG_BASE": layout.LOG,
    "RABBITMQ_MNESIA_BASE": layout.STATE / "rabbit",
    "RABBITMQ_NODENAME": "cloud@localhost",
    "RABBITMQ_NODE_IP_ADDRESS": layout.ADDRESS,
    "RABBITMQ_NODE_PORT": layout.PORTS["rabbitmq"],
    "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": _LOOPBACK_ONLY,
}


def port_mapper() -> processes.Command:
    return processes.Command(["epmd", "-address", layout.ADDRESS, "-port", layout.PORTS["epmd"]])


def server() -> processes.Command:
    return processes.Command(["rabbitmq-server"], _ENVIRONMENT)


def control(*arguments: str) -> str:
    """Run rabbitmqctl."""
    return processes.Command(["rabbitmqctl", *arguments], _ENVIRONMENT).run()


def cap_unread_notifications() -> None:
    """oslo.messaging makes a queue for every notification topic, even if nothing reads it."""
    queues = r"^(versioned_|reservation_credits_)?notifications\.[a-z]+$"
    control("set_policy", "--apply-to=queues", "unread", queues, json.dumps({"max-length": 1000}))
