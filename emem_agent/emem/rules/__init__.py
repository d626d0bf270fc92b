"""The decisions as rules make them: from names, outcomes, what is held, and the grammar of everyday English."""

from emem_agent.emem.rules.acting import choose_plan, choose_query
from emem_agent.emem.rules.writing import choose_write


class RuleDecider:
    """Needs captions to write. It keeps no state, and never looks at a frame."""

    write = staticmethod(choose_write)
    query = staticmethod(choose_query)
    act = staticmethod(choose_plan)
