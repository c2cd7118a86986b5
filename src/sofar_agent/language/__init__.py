"""From English text to words, and from a noun phrase to a `Referent`."""
