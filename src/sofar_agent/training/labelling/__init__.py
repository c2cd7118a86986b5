"""Labelling a folder of meshes with a VLM, as OrienText300K was made."""
