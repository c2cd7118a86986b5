"""Ports, and the robots behind them."""
