"""The families of generated objects, by theme.

Every public function of a module here is a family: it takes a `Draw`, returns a `Design`, and is named for
the kind that it makes.
"""
