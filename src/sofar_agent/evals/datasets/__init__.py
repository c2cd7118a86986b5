"""Labelled data that both evaluation and training read: meshes, point clouds and dialogues."""
