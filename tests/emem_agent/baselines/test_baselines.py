import pytest

from emem_agent import Context, ContextOverflow, Evidence, InputError, Task
from emem_agent.actor import Plan
from emem_agent.baselines import FullContext, NoMemory, RandomAgent, Retrieve
from emem_agent.emem import EMem
from emem_agent.models import estimate_tokens
from toy_home import ScriptedModel, ToyHome, at, images_of, never, text_of

FETCH = "Bring the red mug to the hall bench."
DONE = {"actions": ["done"]}


def lived(captions=True):
    home = ToyHome({"red mug": "hall shelf"}, captions)
    return home.do("goto hall shelf", "goto hall bench").do("goto study desk", say="Tea, anyone?").do("goto porch")


def test_random_follows_its_seed_and_the_menu():
    runs = [lived().run(RandomAgent, FETCH, never, seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    home = lived()
    home.run(RandomAgent, FETCH, never, limit=50)
    assert len(home.steps) == 54 and all(step.ok for step in home.steps)


@pytest.mark.parametrize("track", ["vision", "captioned"])
def test_no_memory_searches_the_same_way_whatever_the_history(track):
    told = lived(track == "captioned")
    untold = ToyHome({"red mug": "hall shelf"}, track == "captioned").do("goto porch")
    runs = [home.run(NoMemory, FETCH, at("red mug", "hall bench"), track=track) for home in (told, untold)]
    assert runs[0] == runs[1]
    assert runs[0][-3:] == ["pick red mug", "goto hall bench", "put hall bench"]
    assert told.drawn == []


def test_no_memory_tries_the_candidates_in_turn():
    home = lived()
    home.faulty = {"hall radio"}
    home.run(NoMemory, "Start the hall radio or the study fan.", lambda home: home.lit)
    assert home.lit == {"study fan"}
    home.where["key"], home.faulty = "hand", {"study cabinet top drawer"}
    goal = at("key", "study cabinet low drawer")
    home.run(NoMemory, "The key goes in study cabinet top drawer or study cabinet low drawer.", goal)
    assert goal(home)


def test_all_agents_share_the_actor_prompt_and_differ_only_in_evidence():
    prompts = {}
    for agent in (NoMemory, FullContext, Retrieve, EMem):
        model = ScriptedModel(act=DONE)
        lived().run(agent, FETCH, never, model=model)
        (prompts[agent],) = model.asked("act")
    assert len({(prompt.system, text_of(prompt).partition("Task:")[2]) for prompt in prompts.values()}) == 1
    assert [agent for agent in prompts if "red mug on hall shelf" in text_of(prompts[agent])] == [FullContext, Retrieve]


def test_full_context_has_every_step_and_only_the_current_frame():
    home, model = lived(captions=False), ScriptedModel(act=DONE)
    home.run(FullContext, FETCH, never, model=model, track="vision")
    assert all(step.action in text_of(model.prompts[0]) for step in home.steps[:4])
    assert "Tea, anyone?" in text_of(model.prompts[0])
    assert home.drawn == [3] and home.traced("evidence")[0]["steps"] == [0, 1, 2, 3]
    assert [(event["frames"], event["perceived"]) for event in home.traced("evidence")] == [([3], [])]


@pytest.mark.parametrize(("spare", "shown"), [(-100, [3]), (600, [1, 2, 3]), (9000, [0, 1, 2, 3])])
def test_full_context_adds_the_latest_frames_that_fit(spare, shown):
    bare = ScriptedModel(act=DONE)
    lived(captions=False).run(FullContext, FETCH, never, model=bare, track="vision")
    home, model = lived(captions=False), ScriptedModel(act=DONE)
    options = {"frames": "true", "window": str(estimate_tokens(bare.prompts[0], Plan) + 512 + spare)}
    home.run(FullContext, FETCH, never, model=model, track="vision", options=options)
    assert images_of(model.prompts[0]) == [home.steps[index].image for index in shown]


def test_full_context_sheds_frames_on_overflow_but_never_text():
    def limited(prompt):
        if len(images_of(prompt)) > limit:
            raise ContextOverflow("too long")
        return DONE

    limit, model = 2, ScriptedModel(act=limited)
    lived(False).run(FullContext, FETCH, never, model=model, track="vision", options={"frames": "true"})
    assert [len(images_of(prompt)) for prompt in model.prompts] == [4, 2]
    limit = 0
    with pytest.raises(ContextOverflow):
        lived(False).run(FullContext, FETCH, never, model=model, track="vision", options={"frames": "true"})


def test_retrieve_writes_stays_in_rooms_as_sessions_and_frames_its_best_hit():
    records = []

    class Oldest:
        write = staticmethod(records.append)

        def search(self, query, k):
            return [Evidence(record.text, 1.0, (record,)) for record in records]

    home, model = lived(captions=False).do("goto hall shelf"), ScriptedModel(act=DONE)
    options = {"k": "2", "frames": "1", "memory.own": "x"}
    home.run(lambda context: Retrieve(context, Oldest()), FETCH, never, model=model, track="vision", options=options)
    assert [record.session for record in records] == ["1-hall", "1-hall", "2-study", "3-porch", "4-hall"]
    assert home.traced("evidence")[0]["steps"] == [0, 1]
    assert [(event["frames"], event["perceived"]) for event in home.traced("evidence")] == [([0, 4], [])]
    assert home.drawn == [0, 4] and "Frame from step 0" in text_of(model.prompts[0])


@pytest.mark.parametrize(
    ("agent", "options", "has_model", "message"),
    [
        (RandomAgent, {"k": "1"}, False, "takes none"),
        (NoMemory, {"promts": "x"}, False, "Did you mean 'prompts'"),
        (FullContext, {}, False, "needs `model`"),
        (FullContext, {"frames": "yes"}, True, "`track=vision`"),
        (Retrieve, {}, False, "needs `model`"),
        (Retrieve, {"memory": "bm52"}, True, "Did you mean 'bm25'"),
        (Retrieve, {"budget": "-1"}, True, "`options` budget=-1"),
    ],
)
def test_check_refuses_what_cannot_run(agent, options, has_model, message):
    with pytest.raises(InputError, match=message):
        agent.check(options, "captioned", has_model)


def test_agents_say_which_track_they_want_and_whether_they_look_at_frames():
    assert (EMem.default_track(False), EMem.default_track(True)) == ("captioned", "vision")
    assert not RandomAgent.reads_frames("vision", True) and not NoMemory.reads_frames("vision", False)
    assert NoMemory.reads_frames("vision", True) and not EMem.reads_frames("captioned", True)
    assert EMem.equipment({})["embedder"] in ("all-MiniLM-L6-v2", "none (words alone)")


def test_a_loosely_spelt_plan_is_followed_and_handed_on_as_it_was_written():
    plan = ["Go to the hall shelf.", "pick up the mug", "put the red mug on the shelf", "goto shelf 9"]
    home, agent = lived(), NoMemory(Context(model := ScriptedModel(act=[{"actions": plan}, DONE])))
    given = []
    for meant in ("goto hall shelf", "pick red mug", "put hall shelf", "done"):
        given.append(agent.act(Task(FETCH, home.steps[-1], home.holding, home.menu(), 8)))
        home.do(meant)
    assert given == [*plan[:3], "done"] and len(model.prompts) == 2


def test_retrieve_leaves_the_embedders_options_to_its_memory():
    Retrieve.check({"memory": "dense", "embedder": "openai/some", "embedder.cache": "false"}, "captioned", True)
    with pytest.raises(InputError, match="embeder"):
        Retrieve.check({"embeder": "openai/some"}, "captioned", True)
