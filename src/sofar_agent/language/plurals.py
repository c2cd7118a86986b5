"""English nouns from the plural to the singular."""

from sofar_agent.language import lexicon

_IRREGULAR = {
    "buses": "bus",
    "children": "child",
    "cookies": "cookie",
    "knives": "knife",
    "leaves": "leaf",
    "lenses": "lens",
    "loaves": "loaf",
    "mangoes": "mango",
    "men": "man",
    "mice": "mouse",
    "people": "person",
    "potatoes": "potato",
    "tomatoes": "tomato",
    "women": "woman",
}


def singular(noun: str, *, is_counted: bool = False) -> str:
    """The noun for one of them. "Glasses" is one object already, unless they are being counted."""
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if len(noun) <= 3 or not noun.endswith("s") or noun.endswith(("ss", "us", "is", "'s")):
        return noun
    if noun.endswith("shelves"):
        return noun.removesuffix("ves") + "f"
    if noun.endswith("ies") and len(noun) > 4:
        return noun.removesuffix("ies") + "y"
    stem = noun.removesuffix("es" if noun.endswith(("ches", "shes", "xes", "sses")) else "s")
    return stem if noun not in lexicon.PAIRS or (is_counted and stem in lexicon.NOUNS) else noun


def looks_plural(noun: str) -> bool:
    """Whether it takes "they", as both "cups" and "scissors" do."""
    return noun in lexicon.PAIRS or singular(noun) != noun
