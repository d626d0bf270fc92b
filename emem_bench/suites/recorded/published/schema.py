"""The fields of the published files that are read. Any others are allowed, and a null is taken as absent."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from emem_agent import InputError
from emem_bench.storage.text import Id, Text, check, read_items

LARGEST_FILE = 64 * 2**20
PROBES = {
    "l2_passive": "probe_retrieve",
    "l2_dynamic": "probe_track_location",
    "l2_interaction": "probe_avoid_failure",
    "l3_owner_habit": "macro_probe_final",
}
_SceneName = Annotated[str, Field(pattern=r"^(FloorPlan\d{1,3}|ProcTHOR-(train|val|test)-\d{1,9})$")]
_Word = Annotated[Text, Field(pattern=r"^[^|]*$")]  # A type is shown as it is, so it must not be an id.
_File = TypeVar("_File", bound=BaseModel)


class _Lenient(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _less_nulls(cls, given: Any) -> Any:
        return {name: one for name, one in given.items() if one is not None} if isinstance(given, dict) else given


class RowSource(_Lenient):
    episode_path: Id
    probe_id: Id
    episode_sha256: Text = ""
    probe_scene: _SceneName | None = None


class ManifestRow(_Lenient):
    id: Id
    family: Literal["l2_passive", "l2_dynamic", "l2_interaction", "l3_owner_habit"]
    source: RowSource


class VisibleObject(_Lenient):
    object_id: Id
    object_type: _Word = ""


class Deed(_Lenient):
    action_type: _Word = Field(min_length=1)
    target: Text = ""
    natural_language: Text = ""


class Feedback(_Lenient):
    success: bool = True
    message: Text = ""


class AgentState(_Lenient):
    holding: Text = ""


class TrajectoryStep(_Lenient):
    step_id: int | None = None
    image_path: Text = ""
    visible_objects: list[VisibleObject] = []
    agent_state: AgentState = AgentState()
    action: Deed
    feedback: Feedback = Feedback()


class Trajectory(_Lenient):
    total_steps: int | None = None
    steps: list[TrajectoryStep]


class StateChange(_Lenient):
    old_value: Text = ""
    new_value: Text = ""


class SubTask(_Lenient):
    instruction: Text = ""
    expected_actions: list[Deed] = []


class Probe(SubTask):
    probe_id: Text = ""
    scene: _SceneName | None = None
    answerability: Text = ""
    sub_tasks: list[SubTask] = []
    state_changes: list[StateChange] = []

    def expected(self, action_type: str) -> str:
        """The target of the first such action, or nothing. A macro probe keeps its actions in its first sub-task."""
        actions = self.sub_tasks[0].expected_actions if self.sub_tasks else self.expected_actions
        return next((action.target for action in actions if action.action_type == action_type), "")


class PublishedSession(_Lenient):
    scene: _SceneName
    room_type: _Word = Field(min_length=1)
    micro_probe: Probe | None = None
    context_trajectory: Trajectory
    state_changes: list[StateChange] = []


class RuleCondition(_Lenient):
    object_id: Text = ""
    preferred_target: Text = ""


class HiddenRule(_Lenient, extra="allow"):
    condition: RuleCondition = RuleCondition()

    def is_called(self, name: str) -> bool:
        """The description of the format does not say which field holds a rule's name."""
        return name in (self.model_extra or {}).values()


def _rules(given: Any) -> Any:
    """Rules may also be kept under their names."""
    named = isinstance(given, dict) and all(isinstance(rule, dict) for rule in given.values())
    return [rule | {"key": name} for name, rule in given.items()] if named else given


class PublishedEpisode(_Lenient):
    sessions: list[PublishedSession] = Field(min_length=1)
    macro_probe: Probe | None = None
    hidden_rules: Annotated[list[HiddenRule], BeforeValidator(_rules)] = []
    state_changes: list[StateChange] = []


class SceneObject(_Lenient):
    id: Id = Field(alias="objectId")
    kind: _Word = Field("", alias="objectType")
    receptacle: bool = False
    pickupable: bool = False


class SceneMetadata(_Lenient):
    objects: list[SceneObject]


def read_file(path: Path, schema: type[_File]) -> _File:
    """A JSON object, or a list of one."""
    if len(items := list(read_items(path, LARGEST_FILE, strict=True))) != 1:
        raise InputError(f"{path}: expected one JSON object, found {len(items)}")
    return check(schema, items[0][1], str(path))
