"""Adapters on the makers' SDKs. Opening one only reads: nothing moves before its first command."""
