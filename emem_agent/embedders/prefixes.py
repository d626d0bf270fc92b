"""The prefixes and instructions that each family of embedders was trained with."""

import re
from dataclasses import dataclass, replace

from emem_agent.embedders.contract import split_instruction

_WEB_SEARCH = "Given a web search query, retrieve relevant passages that answer the query"


@dataclass(frozen=True)
class Prefixes:
    """`query` may hold `{instruction}`, which is filled with the query's own or else with `instruction`."""

    query: str = ""
    document: str = ""
    instruction: str = ""

    @classmethod
    def of(cls, name: str, query: str | None = None, document: str | None = None) -> "Prefixes | None":
        """The prompts of the model `name`, with the user's in their place. None leaves the choice to the model."""
        model = name.rstrip("/").rpartition("/")[2].lower()
        known = next((prompts for pattern, prompts in _FAMILIES.items() if re.search(pattern, model)), None)
        if query is not None:
            known = replace(known or cls(), query=query)
        if document is not None:
            known = replace(known or cls(), document=document)
        return known

    def apply(self, text: str, query: bool) -> str:
        if not query:
            return self.document + text
        if "{instruction}" not in self.query:
            return self.query + text
        instruction, text = split_instruction(text)
        return self.query.replace("{instruction}", instruction or self.instruction) + text


# From the model cards. The first pattern found in a model's name wins.
_FAMILIES = {
    r"embeddinggemma": Prefixes("task: {instruction} | query: ", "title: none | text: ", "search result"),
    r"qwen3-embedding": Prefixes("Instruct: {instruction}\nQuery:", "", _WEB_SEARCH),
    r"(^|-)e5-.*instruct": Prefixes("Instruct: {instruction}\nQuery: ", "", _WEB_SEARCH),
    r"(^|-)e5-(small|base|large)": Prefixes("query: ", "passage: "),
    r"bge-(small|base|large)-en": Prefixes("Represent this sentence for searching relevant passages: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: "),
}
