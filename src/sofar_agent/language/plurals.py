"""English nouns from the plural to the singular."""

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
_ONE_THING = """
    scissors glasses sunglasses eyeglasses spectacles goggles pliers tongs tweezers calipers headphones
    earphones shears binoculars clippers jeans pants shorts stairs lens canvas atlas thermos gas pringles
    cheerios chips crisps
"""
"""Each of these names one object, although it ends in s."""


def singular(noun: str) -> str:
    """The noun for one of them. A noun that already means one object comes back as it is."""
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    is_regular = len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is", "'s"))
    if not is_regular or noun in _ONE_THING.split():
        return noun
    if noun.endswith("shelves"):
        return noun.removesuffix("ves") + "f"
    if noun.endswith("ies") and len(noun) > 4:
        return noun.removesuffix("ies") + "y"
    return noun.removesuffix("es" if noun.endswith(("ches", "shes", "xes", "sses")) else "s")
