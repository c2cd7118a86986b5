"""Where an object is taken from."""

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor
from sofar_agent.planners.offline.commands import cues
from sofar_agent.planners.offline.commands.clause import Clause
from sofar_agent.planners.offline.commands.names import IT, has_selector, read_name
from sofar_agent.planners.offline.commands.places import TABLE


def skip_source(cursor: Cursor, clause: Clause) -> bool:
    """Step over "out of the bowl", which adds nothing to a name that must fit only one object anyway."""
    if not cursor.sees(cues.SOURCE):
        return True
    if has_selector(clause.subject) or clause.kind in lexicon.LOOSE_PARTS | lexicon.POURED:
        return False
    if cursor.sees("off to"):
        return True
    start = cursor.at
    cursor.take(cues.SOURCE)
    if cursor.take(TABLE) or (read_name(cursor) or IT) != IT:
        return True
    cursor.at = start
    return False
