"""The noun-phrase parser: from words such as "the left mug on the tray" to a `Referent`."""

from sofar_agent.language.referent import Referent
from sofar_agent.spatial.descriptions import read_description
from sofar_agent.spatial.selectors import split_selector


def parse_referent(phrase: str) -> Referent:
    """Parse any phrase. Words that no rule claims are taken as the object's name."""
    described = read_description(phrase)
    selector, name = split_selector(described.name)
    references = tuple(map(parse_referent, described.references))
    word, _, digits = name.partition(" ")
    number = int(digits) if word == "object" and digits.isdecimal() else None
    return Referent(name, name, (), False, selector, described.relation, references, id=number)
