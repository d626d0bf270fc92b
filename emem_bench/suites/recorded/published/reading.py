"""Reading the manifests and episodes. An agent is given only what `_entry` takes of a step, and the instruction."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from emem_agent import InputError, Seen
from emem_bench.storage.files import checksum, inside
from emem_bench.storage.text import check, read_items
from emem_bench.suites.recorded.drafts import Draft, Recording, right_choices
from emem_bench.suites.recorded.episode import (
    WAIT,
    RecordedEntry,
    RecordedHistory,
    RecordedKey,
    RecordedQuestion,
    Verdict,
)
from emem_bench.suites.recorded.pictures import Picture
from emem_bench.suites.recorded.published.choices import Posing, PublishedChoice
from emem_bench.suites.recorded.published.objects import Labels, objects_in, receptacles
from emem_bench.suites.recorded.published.schema import (
    LARGEST_FILE,
    PROBES,
    ManifestRow,
    Probe,
    PublishedEpisode,
    TrajectoryStep,
    read_file,
)
from scene_builder.world.kinds import noun

NOTE = (
    "These are the published EMem-Bench episodes, played without Unity, so only the deciding choice of each task is "
    "scored. Choice accuracy is not the published success rate, and cannot be compared with it."
)
_FRAME, _CAPTION_ROWS = (500, 536), 36
_VERBS = {"Navigate": "goto", "PickUp": "pick", "PutObject": "put", "ToggleOn": "turn on", "ToggleOff": "turn off"}
_VERBS |= {"LeaveRoom": "leave", "EnterRoom": "enter"}


def read_published(path: Path, *, frames: bool = True) -> Recording:
    """`path` is the dataset's folder, or one file in its `manifests`."""
    skipped = Counter[str]()
    return Recording("published", _drafts(path, frames, skipped), NOTE, skipped)


def _drafts(path: Path, frames: bool, skipped: Counter[str]) -> Iterator[Draft]:
    root, manifests, ids = path, [path / "manifests/full2554.jsonl"], set[str]()
    if path.is_file():
        root, manifests = path.absolute().parent.parent, [path]
    elif not manifests[0].exists():
        manifests = [own for family in PROBES if (own := path / f"manifests/{family}.jsonl").exists()]
    if not manifests:
        raise InputError(f"{path}: not the published dataset (it has no manifests/full2554.jsonl)")
    for where, item in (row for manifest in manifests for row in read_items(manifest, LARGEST_FILE, strict=True)):
        if (row := check(ManifestRow, item, where)).id in ids:
            raise InputError(f"{where}: an earlier row has the id {row.id!r} too")
        ids.add(row.id)
        file = _episode_file(root, row, where)
        if isinstance(draft := _Task(root, file, row, read_file(file, PublishedEpisode)).draft(frames), str):
            skipped[draft] += 1
        else:
            yield draft


def _episode_file(root: Path, row: ManifestRow, where: str) -> Path:
    try:
        file = inside(root, row.source.episode_path)
        if file.is_dir() and len(found := list(file.glob("*.json"))) == 1:
            file = inside(root, str(found[0].absolute()))
    except InputError as error:
        raise InputError(f"{where}: source.episode_path: {error}") from error
    if not file.is_file():
        raise InputError(f"{where}: the episode {file} is missing")
    if row.source.episode_sha256 and checksum(file) != row.source.episode_sha256.lower():
        raise InputError(f"{where}: {file} does not have the checksum in source.episode_sha256")
    return file


@dataclass(frozen=True)
class _Task:
    root: Path
    file: Path
    row: ManifestRow
    episode: PublishedEpisode

    def draft(self, frames: bool) -> Draft | str:
        """Or the reason for skipping the task."""
        row, sessions, where = self.row, self.episode.sessions, str(self.file)
        probe, scene = self._probe()
        if probe.answerability == "missing_evidence":
            return "it asks for abstention"
        if probe.probe_id != PROBES[row.family]:
            raise InputError(f"{where}: the probe_id of {row.family} is {PROBES[row.family]}, not {probe.probe_id!r}")
        if not (instruction := probe.instruction or (probe.sub_tasks[0].instruction if probe.sub_tasks else "")):
            raise InputError(f"{where}: its probe has no instruction")
        source, places = receptacles(self.root, scene, sessions, habit=row.family == "l3_owner_habit")
        met = {name: objects_in(one for one in sessions if one.scene == name) for name in {s.scene for s in sessions}}
        met[scene] = met.get(scene, {}) | places
        labels = {name: Labels(objects) for name, objects in met.items()}
        choice: PublishedChoice = getattr(Posing(self.episode, probe, places, labels[scene], where), row.family)()
        if not 0 < len(choice.right) < len(choice.actions):
            return f"its candidates lack a {'wrong' if choice.right else 'right'} one"
        steps, pictures = self._history(labels, frames)
        instruction, item = labels[scene].put_in(instruction), labels[scene].kind(probe.expected("PickUp"))
        # A choice of where to put a thing takes it to be in hand. It is named only if the instruction names it.
        named = item and any(name in instruction.lower() for name in (item.lower(), noun(item)))
        holding = item if named and row.family in ("l2_interaction", "l3_owner_habit") else None
        question = RecordedQuestion(len(steps), instruction, tuple(choice.actions), holding)
        right, variants = right_choices(question, choice.right, where), (f"candidates from {source}",)
        key = RecordedKey(row.id, (Verdict(row.family, right, variants, marks=choice.marks),))
        return Draft(scene, RecordedHistory(tuple(steps), (question,)), key, pictures)

    def _probe(self) -> tuple[Probe, str]:
        """The row's probe, and its scene."""
        wanted, sessions = self.row.source.probe_id, self.episode.sessions
        probes = [(self.episode.macro_probe, None), *((session.micro_probe, session.scene) for session in sessions)]
        if len(found := [(one, scene) for one, scene in probes if one and one.probe_id == wanted]) != 1:
            raise InputError(f"{self.file}: {len(found)} probes have the probe_id {wanted!r}, and exactly one must")
        probe, scene = found[0]
        if not (scene := probe.scene or self.row.source.probe_scene or scene):
            raise InputError(f"{self.file}: its probe has no scene, and its row no source.probe_scene")
        return probe, scene

    def _history(self, labels: dict[str, Labels], frames: bool) -> tuple[list[RecordedEntry], dict[int, Picture]]:
        entries, pictures = list[RecordedEntry](), dict[int, Picture]()
        for number, session in enumerate(self.episode.sessions):
            steps, total, place = session.context_trajectory.steps, session.context_trajectory.total_steps, ""
            if total not in (None, len(steps)):
                raise InputError(f"{self.file}: session {number} has {len(steps)} steps, but total_steps is {total}")
            for n, step in enumerate(steps):
                where = f"{self.file}, session {number}, step {n}"
                if step.step_id not in (None, n):
                    raise InputError(f"{where}: its step_id is {step.step_id}, but they count from 0 in each session")
                entry = _entry(step, noun(session.room_type).replace("_", " "), labels[session.scene], place)
                if frames and step.image_path:
                    pictures[len(entries)] = picture = self._picture(step.image_path, number, where)
                    entry = replace(entry, picture=picture.digest)
                entries.append(entry)
                place = entry.place
        if not entries:
            raise InputError(f"{self.file}: its sessions have no steps")
        return entries, pictures

    def _picture(self, name: str, session: int, where: str) -> Picture:
        folders = [self.file.parent, self.root] if "/" in name else [self._session_folders(where)[session]]
        try:
            paths = (inside(self.root, str((folder / name).absolute())) for folder in folders)
            path = next((path for path in paths if path.is_file()), folders[0] / name)
        except InputError as error:
            raise InputError(f"{where}: image_path: {error}") from error
        if (picture := Picture.at(path, where, _FRAME[1] - _CAPTION_ROWS)).size != _FRAME:
            sizes = "{} x {}, and a frame with its caption is {} x {}".format(*picture.size, *_FRAME)
            raise InputError(f"{where}: {path} is {sizes}")
        return picture

    def _session_folders(self, where: str) -> list[Path]:
        folder, count = self.file.parent, len(self.episode.sessions)
        if count == 2:
            return [folder / "context", folder / "noise"]
        named = (re.fullmatch(r"(session_|ep_l3_noise_s)(\d+)", path.name) for path in folder.iterdir())
        found = sorted(filter(None, named), key=lambda match: (match[1] != "session_", int(match[2])))
        if len(found) != count:
            raise InputError(f"{where}: {folder} has {len(found)} folders of frames for {count} sessions")
        return [folder / match[0] for match in found]


def _entry(step: TrajectoryStep, room: str, labels: Labels, place: str) -> RecordedEntry:
    """A person's intervention is the one action whose words are kept, since they are what the person said."""
    deed, ok, holding = step.action, step.feedback.success, step.agent_state.holding
    target, action, speech = labels.of(deed.target), WAIT, ""
    if deed.action_type == "HumanIntervention":
        speech = labels.put_in(deed.natural_language)
    else:
        action = f"{_VERBS.get(deed.action_type) or noun(deed.action_type)} {target}".strip()
    if ok and deed.action_type in ("Navigate", "LeaveRoom", "EnterRoom"):
        place = target if deed.action_type == "Navigate" else ""
    visible = sorted({thing.object_id for thing in step.visible_objects} - {holding}, key=labels.of)
    seen = [Seen(labels.of(name), noun(labels.kind(name))) for name in visible]
    seen += [Seen(labels.of(holding), noun(labels.kind(holding)), relation="held")] if holding else []
    return RecordedEntry(room, action, labels.put_in(step.feedback.message), ok, speech, tuple(seen), place=place)
