"""LIBERO as a robot behind the ports. It needs the `libero` extra."""
