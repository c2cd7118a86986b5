"""English nouns between the singular and the plural, and lists of them."""

from collections.abc import Sequence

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


def plural(name: str) -> str:
    """The name for several of them: "red cans of soup" for "red can of soup"."""
    words, of, contents = name.partition(" of ")
    start, space, noun = words.rpartition(" ")
    if not looks_plural(noun):
        stem = f"{noun[:-1]}ie" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else noun
        regular = stem + ("es" if noun.endswith(("ch", "sh", "x", "s")) else "s")
        noun = next((several for several, one in _IRREGULAR.items() if one == noun), regular)
    return f"{start}{space}{noun}{of}{contents}"


def in_words(items: Sequence[str]) -> str:
    """A list as it is spoken: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def looks_plural(noun: str) -> bool:
    """Whether it takes "they", as both "cups" and "scissors" do."""
    return noun in lexicon.PAIRS or singular(noun) != noun
