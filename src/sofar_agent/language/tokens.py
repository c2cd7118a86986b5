"""The tokenizer: typed text to lower-case words, with spelling evened out and courtesy removed."""

import re
import unicodedata

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, Words
from sofar_agent.language.plurals import singular

_SMILES = re.compile(r"[:;]-?[)d](?!\w)|[🙂😊😀😃😄😁😉🙏👍🤖\ufe0f]")
_ARROW = re.compile(r"-+>|=>|→")
_ARROW_TO_HOLDER = re.compile(
    rf"(?:{_ARROW.pattern}| > )\s*(?=(?:the )?(?:{'|'.join(sorted(lexicon.HOLDERS))})\s*(?:[,.]|$))"
)
BRAND = r"(?:\d{1,2}[a-z]{1,9}|[a-z]{1,9}\d{1,3})(?= (?:can|bottle|box|carton|tin|jar|bag)\b)"
"""Digits and letters are one word before a package, as in "7up can" and "wd40 can"."""
_TOKEN = re.compile(
    rf"\b{BRAND}|"
    r"(?<=the )\d+(?:\.\d+)?[a-z]+|(?<![\w.])-?\.\d+|(?<![a-z])-\d+(?:\.\d+)?|\d+(?:\.\d+)?"
    r"|w/(?!o\b)|[^\W\d_]+(?:'(?!s\b)[a-z]+)?|(?<=\w)'s\b|\S"
)
_RESPELLINGS = {
    ",": ", : ( ) [ ] - – —",
    ".": ". ; !",
    "": "\" ' ` * “ ” ~",
    "and": "& + n nd adn",
    "at": "@",
    "with": "w/ w",
    "you": "u ya",
    "your": "ur",
    "i have": "i've ive",
    "will not": "won't wont",
    "because": "cuz coz cos bc",
    "the": "teh th da tha",
    "please": "pls plz plse pleez pleeease plss",
    "thanks": "thx thanx thnx ty tysm tks cheers ta",
    "ok": "okay okey k kk alright",
    "towards": "toward twds",
    "centre": "center",
    "centred": "centered",
    "favour": "favor",
    "farthest": "furthest",
    "farther": "further",
    "forward": "forwards frontward frontwards forth",
    "backward": "backwards",
    "upward": "upwards",
    "downward": "downwards",
    "left": "leftward leftwards",
    "right": "rightward rightwards",
    "left most": "leftmost",
    "right most": "rightmost",
    "left hand": "lefthand",
    "right hand": "righthand",
    "right side": "rightside",
    "upside down": "upsidedown",
    "in front": "infront",
    "on top": "ontop",
    "next to": "nextto",
    "in between": "inbetween",
    "between": "btwn btw betw",
    "beside": "besides",
    "table": "tabletop",
    "i would": "i'd id",
    "i will": "i'll",
    "i am": "i'm im",
    "it would": "it'd itd",
    "that would": "that'd thatd",
    "that 's": "thats",
    "there 's": "theres",
    "you would": "you'd",
    "you are": "you're youre",
    "we are": "we're",
    "they are": "they're theyre",
    "let me": "lemme",
    "give me": "gimme",
    "you have": "you've",
    "let 's": "lets",
    "do not": "don't dont",
    "would not": "wouldn't wouldnt",
    "can not": "can't cant cannot",
    "should not": "shouldn't shouldnt",
    "is not": "isn't isnt",
    "does not": "doesn't doesnt",
    "want to": "wanna",
    "going to": "gonna",
    "got to": "gotta",
    "should": "shud shld",
    "could": "cud cld",
    "little": "lil",
    "until": "till til",
    "cm": "cms centimeter centimeters centimetre centimetres",
    "mm": "millimeter millimeters millimetre millimetres",
    "m": "meter meters metre metres",
    "inch": "inches",
    "degrees": "° deg degs",
}
_SPELLING = {typed: word for word, spellings in _RESPELLINGS.items() for typed in spellings.split()}
_DRAWN_OUT = {
    "u+[hm]+|e+r+m*|hm+|mm+m|ehh*": "um",
    "ple+a+se+|pl[sz]+": "please",
    "he+y+": "hey",
    "so+": "so",
}
_SLIP_PRONE = """
    left right front behind between beside inside upright upside towards facing pointing middle centre center
    handle please place move turn stand rotate with next down away onto into open close pick put gripper
    degrees clockwise table drawer cabinet bottle bowl mug box plate apple banana orange lemon strawberry
    hammer screwdriver wrench spoon
"""
_MIN_LETTERS_TO_DROP_ONE = 6
"""A shorter word with a letter missing is too often another word."""


def _slips(word: str) -> set[str]:
    """The word with two neighbouring letters swapped, or one doubled or dropped."""
    inner = range(1, len(word))
    slips = {word[: i - 1] + word[i] + word[i - 1] + word[i + 1 :] for i in inner}
    slips |= {word[:i] + word[i] + word[i:] for i in inner}
    is_long = len(word) >= _MIN_LETTERS_TO_DROP_ONE
    return slips | {word[:i] + word[i + 1 :] for i in inner if is_long or word[i] == word[i - 1]}


_MEANT = {slip: word for word in _SLIP_PRONE.split() for slip in _slips(word)}

_COURTESY = """
    [pretty] please | kindly | for (me|us) | no rush | at your convenience | [much] appreciated
    | [many] (thanks|thank you) [so much|very much|a lot|a bunch|a ton|a million|in advance]
    | real (quick|quickly|fast) | [very|really|real|super|extra|ever so] (quickly|carefully|gently|slowly
    |neatly|nicely|softly)
    | steadily | cautiously | delicately | safely | you know , | simply | just | um | umm | uh | uhh | er
    | erm | hmm | hm | lol | haha | asap | basically
    | if you (do not|would not) mind | if (possible|you please|you would be so kind)
    | if (that|it) ('s|is) (ok|not too much trouble)
    | (when|whenever|if) you (get|have [got]) (a|the) (chance|sec|second|moment|minute)
    | (when|whenever) you are ready
    | (that would|that'll) be (great|nice|lovely|perfect|awesome|helpful) | that ('s|is) (all|it)
    | no (hurry|worries) | you are (the best|a star) | at some point
    | from my (point of view|perspective|viewpoint|view) | as (i see it|seen by me)
    | as seen from (my side|here) | from where i (am (sitting|standing)|sit|stand) | nice and (slow|easy
    |gentle)
"""
_TAG = """
    (if|when|whenever) you (can|could|would|will) | (can|could|would|will) you | right (now|away) | ok | yeah
    | mate | buddy | dude | bro | man | pal | [my] friend | too | as well | though | i (guess|think|suppose)
    | so [that] i can (grab it|reach it|hold it|use it|pick it up) [easily] | so it can (dry|drain)
    | bye | love | dear | darling | champ | boss | sir | sofar | and (you|we) are (done|good|all set)
    | so [that] i do not (lose|forget) it | so [that] it (is|'s) (out of the way|easier to (reach|grab))
    | to (dry|drain) | for now | this time
"""
_SORTS = lexicon.ADJECTIVES | {"bigger", "larger", "smaller", "taller", "shorter", "left", "right"}
_TAG_END = "[please|thanks] (,|.|?|$)"


def written_words(text: str) -> Words:
    """Split a name into words as they were written. "T-shirt" stays whole, and nothing is respelt."""
    text = _normalised(text).strip(" .,!?\"'")
    text = re.sub(r"\b(left|right|top|bottom|front)-", r"\1 ", text)
    return tuple(re.sub(r"(?<=\w)'s(?= )", " 's", text).split())


def tokenise(text: str) -> Words:
    """Split a sentence into words, numbers and punctuation, each in its one spelling."""
    text = _SMILES.sub(" ", _normalised(text)).replace("\n", ".")
    text = _ARROW.sub(",", _ARROW_TO_HOLDER.sub(" to ", text))
    text = re.sub(r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z])", " ", text)
    text = re.sub(r"(?<=[a-z] )2(?= the )", "to", re.sub(r"\b4 me\b", "for me", text))
    text = re.sub(r"\b(the|a|to|of|and) \1\b(?! ?-)", r"\1", text)
    words = " ".join(_respelt(token) for token in _TOKEN.findall(text)).split()
    if "please" in words:  # It makes a request of what would else be a question.
        words = ["." if word == "?" else word for word in words]
    return tuple(_without_one(_without_courtesy(words)))


def as_typed(words: Words) -> str:
    """Join words into text for a person to read."""
    return " ".join(words).replace(" 's", "'s").replace(" ,", ",").replace(" .", ".")


def _normalised(text: str) -> str:
    """Lower-case text, with one form of apostrophe and of possessive."""
    text = unicodedata.normalize("NFKC", text.replace("\N{ACUTE ACCENT}", "'")).lower()
    text = text.translate(str.maketrans("’‘\N{MINUS SIGN}_", "''- "))
    return re.sub(r"(?<=[a-z])[`;]s\b|(?<=s)'(?= [a-z])", "'s", text)


def _respelt(token: str) -> str:
    word = _MEANT.get(token, token)
    for drawn_out, plain in _DRAWN_OUT.items():
        if re.fullmatch(drawn_out, word):
            return plain
    return _SPELLING.get(word, word)


def _without_one(words: list[str]) -> list[str]:
    """Spell out "the blue one", where only one kind of object came before it."""
    kinds: set[str] = set()
    for index, word in enumerate(words):
        if word == "one" and len(kinds) == 1 and words[index - 2] == "the" and words[index - 1] in _SORTS:
            words[index] = min(kinds)
        elif singular(word) in lexicon.NOUNS:
            kinds.add(singular(word))
    return words


def _without_courtesy(words: list[str]) -> list[str]:
    cursor = Cursor(words)
    kept: list[str] = []
    while cursor.peek():
        if cursor.take(_COURTESY):
            continue
        # "Right" and "can" end a request too often to be read as the start of a tag.
        is_content = cursor.peek() in ("right", "can", "man") and kept[-1:] in (["the"], ["it"], ["toy"])
        if not is_content and cursor.sees(f"({_TAG}) {_TAG_END}") and not _is_heading(cursor, kept):
            cursor.take(_TAG)
        else:
            kept.append(cursor.pop())
    return kept


def _is_heading(cursor: Cursor, kept: list[str]) -> bool:
    """Whether the "right" of "right now" may be a side, as in "point it right now"."""
    return cursor.peek() == "right" and bool(kept) and kept[-1] in ("facing", "pointing", "faces", "points")
