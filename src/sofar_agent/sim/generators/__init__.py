"""Seeded generators of everyday objects that know their own directions."""

from sofar_agent.sim.generators.catalogue import KINDS, generate

__all__ = ["KINDS", "generate"]
