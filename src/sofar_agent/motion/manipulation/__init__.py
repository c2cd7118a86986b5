"""Planning what is done with an object: where it can rest, and how it is picked, placed and used."""
