import warnings

import pytest

from emem_agent import Seen
from emem_bench.datasets.opening import open_dataset
from small_life import SmallLives

gymnasium = pytest.importorskip("gymnasium")


def make(dataset, track="captioned", **more):
    return gymnasium.make("emem_eval.gym:EMemBench-v0", dataset=dataset, track=track, renderer="cpu", **more)


def watch_history(env, episode):
    observations = [env.reset(options={"episode": episode.id})[0]]
    while not observations[-1]["steps_left"]:
        observation, *rest = env.step("done")
        assert rest == [0, False, False, {}]
        observations.append(observation)
    return observations


@pytest.mark.parametrize("track", ["vision", "captioned"])
def test_it_passes_check_env(dataset, track):
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(make(dataset, track).unwrapped)


def test_the_task_is_hidden_until_the_history_ends_and_the_oracle_earns_one(dataset):
    env = make(dataset)
    for pair in open_dataset(dataset).pairs():
        episode = pair.twins[1]
        *history, last = observations = watch_history(env, episode)
        assert [seen["action"] for seen in observations] == [step.action for step in episode.history.steps]
        assert all(observation in env.observation_space for observation in observations)
        assert not any(seen["instruction"] or seen["actions"] for seen in history)
        assert last["instruction"] == episode.history.instruction
        steps = [env.step(action)[1:] for action in episode.solution()]
        assert steps[:-1] == [(0, False, False, {})] * (len(steps) - 1)
        assert steps[-1][:2] == (1, True) and steps[-1][3]["success"]


def test_a_goal_reached_after_a_memory_error_earns_nothing(dataset):
    env, (episode, twin) = make(dataset), next(open_dataset(dataset).pairs()).twins
    watch_history(env, episode)
    assert env.step(twin.solution()[0])[1:] == (0, False, False, {})
    *_, (_, reward, ended, _, info) = (env.step(action) for action in episode.solution())
    assert (reward, ended, info["goal_reached"], info["memory_error"]) == (0, True, True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("done")


def test_a_life_has_a_reward_for_each_task_and_ends_after_the_last(dataset):
    env = make(SmallLives(dataset), "vision")
    (observation, _), shown, rewards, over = env.reset(options={"episode": "life-00000-a"}), [], [], False
    while not over:
        assert observation in env.observation_space and observation["asker"] == "Ada" * bool(observation["steps_left"])
        shown.append(observation["image"][0, 0, 0])
        observation, reward, over, _, info = env.step("goto desk")
        rewards += [(reward, info["task_id"][-2:])] if info else []
    assert shown == [20 * task + step for task in range(4) for step in range(5)]
    assert rewards == [(0, "00"), (1, "01"), (0, "02"), (0, "03")]


class Blinkered:
    def see(self, step):
        return [Seen("red mug", "mug")]


def test_senses_noise_and_a_perceiver_reach_the_observation(dataset):
    plain = make(dataset, "vision")
    env = make(dataset, "vision", senses=["depth"], noise="moderate", perceiver=Blinkered)
    (clean, _), (observation, _) = plain.reset(seed=0), env.reset(seed=0)
    assert observation in env.observation_space
    assert observation.keys() - clean.keys() == {"seen", "depth", "camera", "place"}
    assert observation["seen"] == "red mug" and (observation["image"] != clean["image"]).mean() > 0.5
    assert 0.1 < observation["depth"].mean() < 10 and 0.3 < observation["camera"][1] < 2.5


def test_the_oracle_earns_one_for_each_task_of_a_generated_life(lives):
    env, life = make(lives), next(open_dataset(lives).episodes())
    plan = iter([action for key in life.tasks for action in life.solution(key.number)])
    (observation, _), earned, over = env.reset(options={"episode": life.id}), {}, False
    while not over:
        assert observation in env.observation_space
        observation, reward, over, _, info = env.step(next(plan) if observation["steps_left"] else "")
        earned |= {info["task_id"]: reward} if info else {}
    assert earned == {key.id: 1 for key in life.tasks}
