"""The notes that a student is taught to write: those of the rules, made true to the home and fair to the prompt."""

from collections.abc import Sequence
from dataclasses import replace

from emem_agent import Prompt, Seen, Step
from emem_agent.actions import normalise
from emem_agent.emem import RuleDecider, Write, WriteRequest, prompt_for
from emem_agent.emem.decisions import Contents, Note
from emem_agent.emem.english import mentions
from emem_agent.emem.names import Lexicon
from emem_agent.emem.sentences import names_in
from emem_agent.prompts import Templates
from emem_bench.suites.life.episode import Life
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.world.home import called

Lived = StandardEpisode | Life

_FARTHER_OFF = 3


def text_of(prompt: Prompt) -> str:
    return "\n".join(part for part in prompt.parts if isinstance(part, str))


def vocabulary_of(episode: Lived, lexicon: Lexicon | None = None) -> Lexicon:
    """Every name in the home. It only marks names in speech, which a model can read unaided."""
    lexicon = Lexicon() if lexicon is None else lexicon
    for place in episode.home.places:
        lexicon.learn_action(f"goto {place.name}")
    for receptacle in episode.home.receptacles:
        lexicon.learn_action(f"{'open' if receptacle.door else 'put'} {receptacle.name}")
    for item in episode.home.items:
        lexicon.learn_action(f"pick {called(item.name)}")
    for action in dict.fromkeys(entry.action for entry in episode.history.steps):
        lexicon.learn_action(action)
    for seen in dict.fromkeys(replace(seen, box=None) for entry in episode.history.steps for seen in entry.seen):
        lexicon.learn_seen(seen)
    return lexicon


class NoteLabeller:
    def __init__(self, episode: Lived, templates: Templates) -> None:
        self._templates, self._vocabulary = templates, vocabulary_of(episode)
        self._people = sorted({normalise(entry.speaker) for entry in episode.history.steps if entry.speaker})
        self._places = {place.name for place in episode.home.places}
        self._receptacles = {receptacle.name: receptacle for receptacle in episode.home.receptacles}

    def write(self, request: WriteRequest) -> Write:
        spoken = [names_in(step.speech, self._vocabulary, self._people) for step in request.steps if step.speech]
        names = {name: roles for some in spoken for name, roles in some.items()}
        ruled = {note.step: note for note in RuleDecider.write(replace(request, names=names)).notes}
        notes = [self._note(ruled.get(step.index, Note(step=step.index)), step, request) for step in request.steps]
        return Write(notes=[note for note in notes if note != Note(step=note.step)])

    def _note(self, note: Note, step: Step, request: WriteRequest) -> Note:
        if request.copied:
            return note.model_copy(update={"seen": [], "states": [], "handed": None})
        note = note.model_copy(update={"seen": [one for group in note.seen for one in self._true(group, step)]})
        if request.track == "vision":
            note = self._knowable(note, request)
        return note.model_copy(update={"caption": _caption(note, step)})

    def _true(self, group: Contents, step: Step) -> list[Contents]:
        """With nothing in view the rules cannot tell a bin from a table, or either from a place with no surface."""
        if group.objects:
            return [group.model_copy(update={"objects": row}) for row in _rows(group, step.seen)]
        receptacle = self._receptacles.get(group.support)
        if not receptacle:
            return [] if group.support in self._places else [group]
        shut = receptacle.door and group.relation == "on"
        return [] if shut else [group.model_copy(update={"relation": receptacle.relation})]

    def _knowable(self, note: Note, request: WriteRequest) -> Note:
        """Drops the names that no frame can give. An item's name is how it looks, but furniture must be named."""
        so_far = tuple(replace(step, draw=None) for step in request.steps if step.index <= note.step)
        shown = {normalise(thing.name) for thing in so_far[-1].seen if thing.relation in ("on", "in", "held")}
        text = text_of(prompt_for(replace(request, steps=so_far), self._templates))

        def known(name: str) -> bool:
            return name in shown or mentions(text, name)

        seen, states = [one for one in note.seen if known(one.support)], [one for one in note.states if known(one.name)]
        return note.model_copy(update={"seen": seen, "states": states})


def _caption(note: Note, step: Step) -> str:
    """Objects in view that the note has no support for. A search in free words still finds them."""
    noted = {name for group in note.seen for name in group.objects}
    rest = [name for one in step.seen if one.relation in ("on", "in") and (name := normalise(one.name)) not in noted]
    return f"farther off: {', '.join(rest[:_FARTHER_OFF])}" if rest else ""


def _rows(group: Contents, seen: Sequence[Seen]) -> list[list[str]]:
    """Where there are boxes, each row from left to right, the nearest first, as the prompt asks."""
    on_it = (one for one in seen if normalise(one.support or "") == group.support and one.relation == group.relation)
    boxed = sorted((one.box[0] + one.box[2], one.box, normalise(one.name)) for one in on_it if one.box)
    if len(boxed) != len(group.objects):
        return [group.objects]
    rows: list[list[tuple[Sequence[int], str]]] = []
    for _, box, name in boxed:
        level = [row for row in rows if box[1] < row[-1][0][3] and row[-1][0][1] < box[3]]
        if row := min(level, key=lambda row: abs(row[-1][0][3] - box[3]), default=None):
            row.append((box, name))
        else:
            rows.append([(box, name)])
    return [[name for _, name in row] for row in sorted(rows, key=lambda row: -row[0][0][3])]
