"""The built-in memories, and finding any memory by name."""

from emem_agent.plugins import Plugin, find_plugin

BUILT_IN = {
    "bm25": "emem_agent.memories.bm25:BM25",
    "dense": "emem_agent.memories.dense:Dense",
    "verbatim": "emem_agent.memories.verbatim:Verbatim",
    "memgas": "emem_agent.memories.memgas:MemGAS",
    "tmem": "emem_agent.memories.tmem:TMem",
    "mem0": "emem_agent.memories.adapters:Mem0",
    "telemem": "emem_agent.memories.adapters:TeleMem",
}


def find_memory(name: str) -> Plugin:
    """Resolves a built-in name, an entry point, `module:Class` or `file.py:Class`."""
    return find_plugin(
        name, option="`memory`", built_in=BUILT_IN, group="emem_bench.memories", methods=("write", "search")
    )
