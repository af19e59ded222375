"""A loopback port that is given to nothing else."""

import socket


def reserved():
    """A bound socket that never listens. Connections to it are refused, until a server binds the same port.

    A port that is merely found free can go to another test before its server has started.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder
