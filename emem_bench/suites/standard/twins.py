"""The proof that a pair cannot be won without its history."""

from collections import deque

from emem_bench.env.contract import Pair
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.world.actions import Action
from scene_builder.world.rules import apply, local_actions
from scene_builder.world.state import State, snapshot


def history_fault(pair: Pair[StandardEpisode]) -> str | None:
    """Why the twins' histories are not those of twins, or None."""
    a, b = pair.twins
    if a.history.instruction != b.history.instruction or a.key.answer.right == b.key.answer.right:
        return "twins need one instruction and different answers"
    if len(a.history.steps) != len(b.history.steps) or a.history.steps[-1] != b.history.steps[-1]:
        return "twins differ in length or in their last step"
    clues = {i for twin in pair.twins for s in twin.key.spans if s.role == "clue" for i in range(s.start, s.stop)}
    for index, (one, other) in enumerate(zip(a.history.steps, b.history.steps, strict=True)):
        if index not in clues and one.action != other.action:
            return "twins act differently outside their clues"
        if a.family == "passive" and (one.action, one.feedback, one.speech) != (
            other.action,
            other.feedback,
            other.speech,
        ):
            return "passive twins differ in their text"
    return None


def task_fault(pair: Pair[StandardEpisode], starts: tuple[State, State]) -> str | None:
    """How the tasks can be told apart, or a goal reached, before a memory error in either twin; or None.

    This walks both worlds in step, along every path that is free of errors. Frames and captions are functions of the
    snapshot, so equal snapshots stand for both. Actions on things that are alike in both worlds and named by neither
    answer are compared but not followed: they change both worlds alike, and a snapshot shows whatever is not shut away,
    so moving something aside can reveal nothing new.
    """
    home, answers = pair.twins[0].home, [twin.key.answer for twin in pair.twins]
    one, other = starts
    moved = {item for item in {*one.spots, *other.spots} if one.spots.get(item) != other.spots.get(item)}
    telling = moved | (one.lit ^ other.lit) | (one.opened ^ other.opened) | {*one.faults, *other.faults}
    telling |= {base for state in starts for item in moved if (base := state.base_of(item))}
    for answer in answers:
        telling |= {answer.target, *answer.candidates, answer.goal.subject, answer.goal.support or ""}

    def node(state: State, at: str) -> object:
        return at, state.held, state.opened & telling, state.lit & telling

    queue, reached = deque([starts]), {node(one, one.at)}
    while queue:
        one, other = queue.popleft()
        nearby = local_actions(home, one)
        if snapshot(home, one) != snapshot(home, other) or nearby != local_actions(home, other):
            return "twins can be told apart before a memory error"
        for action in nearby + [Action("goto", place) for place in home.place if node(one, place) not in reached]:
            if any(answer.is_error(home, action) for answer in answers):
                continue
            first, second = apply(home, one, action), apply(home, other, action)
            if first.feedback != second.feedback:
                return "twins can be told apart before a memory error"
            if answers[0].goal.met(first.state) or answers[1].goal.met(second.state):
                return "a goal can be reached without risking a memory error"
            followed = action.verb == "goto" or action.target in telling
            if followed and (fresh := node(first.state, first.state.at)) not in reached:
                reached.add(fresh)
                queue.append((first.state, second.state))
    return None
