"""Phrases that tell the reader what kind of clause is coming."""

from sofar_agent.spatial.words import Heading

OPENER = """
    with|so [that]|such that|until|in (such a|a) way [so] that|ensuring [that]|making sure [that]
    |to (have|make|get)
"""
DEMAND = """
    (make sure|ensure|be sure|see to it|make it so) [that]
    |(it would be (nice|good|great)|i would [really] (like|love) it) if|i would rather
"""
_IS = "(is|'s|has|seems to be|got) [currently|now|still|been]"
STATES: dict[Heading, str] = {
    "horizontal": f"""
        [{_IS}] (fell|fallen|tipped|toppled|knocked) [over|down] [again]
        |{_IS} ((lying|laying) [down|flat|there] [on (its|it 's) side]|on (its|it 's) side|sideways)
    """,
    "down": f"{_IS} (upside down|the wrong way up)",
    "up": f"{_IS} (upright|standing [up|upright])",
}
COMPLAINT = f"""
    {_IS} (in (the|my) way|in the wrong (place|spot)|too (far [away]|close)|(facing|pointing) the wrong way)
"""
MISHAP = "(i|we|someone|somebody) [have] [accidentally] (knocked|tipped|toppled) [over]"
RESULT_VERBS = "upright|centre|flipping|turning|standing|laying"
NEED_OBJECT = """
    right|upright|centre|rest|position|direct|angle|stick|return|lower|balance|fix|tip|nest|park|edge|inch
    |hold|raise
"""
"""Verbs that are usually some other kind of word."""
NEED_ARTICLE = "plant|seat|pile|slot|load|land|store|send|edge|inch"
"""Verbs that as often start a name or ask for something else: "plant pot"."""
VERB_LIKE_NAMES = """
    (roll|stack|stick|set|drop|pair) of|face (cream|mask|wash|cloth|towel)|tip jar|push pin|slide rule
    |stick blender|set square|flip flop|spinning top|angle (grinder|bracket)|prop (sword|gun)|place (mat|card)
    |stand mixer|pop can|drop cloth|set screw|balance scale|chuck key|twist tie|carry case|setting spray
    |sticking plaster|centre punch|tug boat
"""
HOLDING = "pick|picking|grab|grabbing|lift|lifting|grasp|snag|scoop up|take hold of|hold|raise"
"""Unlike "take" and "fetch", these need no destination."""
ALOFT = "there|still|steady|in the air|off the table|in (the|your) (gripper|hand)"
ENDS = "(,|.|?|and|then|$)"
