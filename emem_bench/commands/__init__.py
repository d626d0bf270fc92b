"""The commands that make and check datasets. Each imports what it needs only when it runs."""

from emem_bench.commands import datasets, doctor, sheets

COMMANDS = {
    "generate": datasets.generate,
    "validate": datasets.validate,
    "stats": datasets.stats,
    "doctor": doctor.doctor,
    "export hf": datasets.export_hf,
    "export coco": datasets.export_coco,
    "sheet types": sheets.types,
    "sheet home": sheets.home,
}
