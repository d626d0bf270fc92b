"""The decisions as a model makes them. Training rows come from `prompt_for` too."""

from emem_agent.actor import Plan, act_prompt
from emem_agent.contracts import Model, Prompt
from emem_agent.emem.decisions import ActRequest, Query, QueryRequest, Write, WriteRequest
from emem_agent.prompts import Templates, load_templates

_TOKENS_A_NOTE = 384


def prompt_for(request: WriteRequest | QueryRequest | ActRequest, templates: Templates | None = None) -> Prompt:
    """Shows what the request's track shows: frames and no captions, or captions and no frames."""
    templates = templates or load_templates()
    vision = request.track == "vision"
    if isinstance(request, WriteRequest):
        limit = 128 + _TOKENS_A_NOTE // (6 if request.copied else 1) * len(request.steps)
        known = {"body": request.body, "beliefs": request.beliefs, "skipped": request.skipped, "in_use": request.in_use}
        known |= {"recent": request.recent, "copied": request.copied}
        return templates.render("write", limit, steps=request.steps, vision=vision, **known)
    if isinstance(request, QueryRequest):
        return templates.render("query", 512, task=request.task, memories=request.memories, vision=vision)
    return act_prompt(templates, request.task, request.taken, request.packet, request.track)


class ModelDecider:
    def __init__(self, model: Model, templates: Templates | None = None) -> None:
        self._model = model
        self._templates = templates

    def write(self, request: WriteRequest) -> Write:
        return self._model.ask(prompt_for(request, self._templates), Write)

    def query(self, request: QueryRequest) -> Query:
        return self._model.ask(prompt_for(request, self._templates), Query)

    def act(self, request: ActRequest) -> Plan:
        return self._model.ask(prompt_for(request, self._templates), Plan)
