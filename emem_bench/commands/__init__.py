"""The commands that make and check datasets. Each imports what it needs only when it runs."""

from emem_bench.commands import datasets, doctor, importing, serving, sheets

COMMANDS = {
    "generate": datasets.generate,
    "validate": datasets.validate,
    "stats": datasets.stats,
    "serve": serving.serve,
    "doctor": doctor.doctor,
    "import log": importing.log,
    "import tidybot": importing.tidybot,
    "import published": importing.published,
    "export hf": datasets.export_hf,
    "export coco": datasets.export_coco,
    "sheet types": sheets.types,
    "sheet home": sheets.home,
}
