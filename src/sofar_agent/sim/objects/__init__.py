"""Simulated objects: a user's meshes and URDF files, and generated furniture, containers and food."""
