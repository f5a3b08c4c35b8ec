"""Serves one OpenStack API on an inherited socket, and prints "ready" once it does.

Usage: serve.py SERVICE DIR. DIR holds SERVICE.conf, and gets the databases. The socket is descriptor 3.
"""

import os
import sys

name, home = sys.argv[1:]
is_green = name in ("nova", "neutron", "cinder")
if is_green:
    os.environ["EVENTLET_NO_GREENDNS"] = "yes"
    import eventlet

    eventlet.monkey_patch()

import socket
import socketserver
import sqlite3
import subprocess
from wsgiref import simple_server

config = f"{home}/{'glance-api' if name == 'glance' else name}.conf"
os.environ[f"OS_{name.upper()}_CONFIG_DIR"] = home
sys.argv = sys.argv[:1]
listener = socket.socket(fileno=3)


def manage(*commands):
    program = f"import sys; from {name}.cmd.manage import main; sys.exit(main())"
    for command in commands:
        subprocess.run([sys.executable, "-c", program, "--config-file", config, *command.split()], check=True)


def keystone():
    url = "http://%s:%d/v3" % listener.getsockname()
    manage(
        "db_sync",
        "fernet_setup --keystone-user root --keystone-group root",
        f"bootstrap --bootstrap-password admin-password --bootstrap-region-id RegionOne --bootstrap-public-url {url}",
    )
    from keystone.server import wsgi

    return wsgi.initialize_public_application()


def glance():
    manage("db_sync")
    from glance.common import wsgi_app

    return wsgi_app.init_app()


def placement():
    from placement import wsgi

    return wsgi.init_application()


def nova():
    manage(
        "api_db sync",
        f"cell_v2 map_cell0 --database_connection sqlite:///{home}/cell0.db",
        "cell_v2 create_cell --name one",
        "db sync",
    )
    from nova.api.openstack.compute import wsgi

    app = wsgi.init_application()
    from nova import context, service
    from nova.objects import host_mapping

    # The fake message bus reaches only this process.
    for part in ("conductor", "scheduler", "compute"):
        service.Service.create(binary="nova-" + part, topic=part).start()
    host_mapping.discover_hosts(context.get_admin_context())
    return app


def neutron():
    # The tables come from the models, since Neutron's migrations are not written for SQLite.
    import sqlalchemy
    from neutron.db.migration.models import head

    head.get_metadata().create_all(sqlalchemy.create_engine(f"sqlite:///{home}/main.db"))
    sys.argv += ["--config-file", config]
    os.environ["OS_NEUTRON_CONFIG_FILES"] = config
    from neutron import server
    from neutron.server import api_eventlet

    return server.boot_server(api_eventlet.eventlet_api_server)


def cinder():
    manage("db sync")
    sys.argv += ["--config-file", config]
    from cinder.wsgi import wsgi

    return wsgi.initialize_application()


class ThreadedServer(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True


# In its default mode, SQLite lets a reader block a writer in the same process.
for database in ("main", "api", "cell0"):
    connection = sqlite3.connect(f"{home}/{database}.db")
    connection.execute("pragma journal_mode=wal")
    connection.close()

application = globals()[name]()
print("ready", flush=True)
if is_green:
    import eventlet.wsgi

    eventlet.wsgi.server(listener, application)
else:
    listener.setblocking(True)
    server = ThreadedServer(listener.getsockname(), simple_server.WSGIRequestHandler, bind_and_activate=False)
    server.socket = listener
    server.server_name, server.server_port = listener.getsockname()
    server.setup_environ()
    server.set_app(application)
    server.serve_forever()
