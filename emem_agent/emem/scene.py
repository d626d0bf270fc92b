"""Scene memory: chosen frames, with their captions and objects, bound to room and place."""

from dataclasses import replace

from emem_agent.contracts import Step
from emem_agent.emem.decisions import Note, Recollection
from emem_agent.emem.matching import TextIndex
from emem_agent.records import heading

_KEPT = 2


class SceneMemory:
    """Keeps the last frames of each object and receptacle. A frame is not drawn until someone asks to see it."""

    def __init__(self) -> None:
        self.captions: TextIndex[Recollection] = TextIndex()
        self._showing: dict[str, list[Recollection]] = {}

    def write(self, step: Step, note: Note, place: str | None) -> None:
        if not note.worth_a_frame:
            return
        groups = [group for group in note.seen if group.objects]
        parts = [f"{', '.join(group.objects)} {group.relation} {group.support}" for group in groups]
        text = f"{heading(step)}, saw: {'; '.join(filter(None, [*parts, note.caption]))}."
        scene = Recollection("scene", place or step.room, text, (step.index,), room=step.room, draw=step.draw)
        for name in {scene.entity, *(name for group in groups for name in (group.support, *group.objects))}:
            showing = replace(scene, entity=name, path=_path(name, note))
            self._showing[name] = [*self._showing.get(name, ()), showing][-_KEPT:]
        if note.caption:
            self.captions.add(note.caption, scene)

    def about(self, name: str) -> list[Recollection]:
        """The frames that show `name`, latest first, less those that show it somewhere that it has since left."""
        found = self._showing.get(name, [])
        return [scene for scene in reversed(found) if scene.path == found[-1].path]


def _path(name: str, note: Note) -> tuple[str, ...]:
    supports = {item: group.support for group in note.seen for item in group.objects}
    path = []
    while name in supports:
        name = supports.pop(name)
        path.append(name)
    return tuple(path)
