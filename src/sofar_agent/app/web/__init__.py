"""The chat in a browser, beside a live 3D view."""
