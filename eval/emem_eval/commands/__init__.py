"""The commands that run agents and read their runs. Each imports what it needs only when it runs."""

from emem_eval.commands import audit, evaluation, frames, perception, reading, retrieval, sweep

COMMANDS = {
    "demo": evaluation.demo,
    "audit": audit.audit,
    "eval": evaluation.evaluate,
    "sweep": sweep.sweep,
    "choose-frames": frames.choose_frames,
    "perceive": perception.perceive,
    "report": reading.report,
    "compare": reading.compare,
    "view": reading.view,
    "play": reading.play,
    "retrieval": retrieval.retrieval,
    "answer": retrieval.answer,
    "export lmeb": retrieval.export_lmeb,
}
