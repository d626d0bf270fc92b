"""The command that checks an installation."""

from dataclasses import asdict, replace
from typing import Annotated

import typer

from emem_agent import InputError
from emem_bench.cli.options import Json, UnityBuild, key_values
from emem_bench.cli.output import as_flags, print_json, say


def doctor(
    backend: Annotated[
        str | None, typer.Option(metavar="embedded|ai2thor", help="Also run the contract suite on this back end.")
    ] = None,
    unity_build: UnityBuild = None,
    model: Annotated[
        str | None, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="Also send this model a small request.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's server.")] = None,
    track: Annotated[
        str, typer.Option(metavar="vision|captioned", help="With vision, the model must take images.")
    ] = "vision",
    option: Annotated[list[str] | None, typer.Option(metavar="model.KEY=VALUE", help="As for eval.")] = None,
    as_json: Json = False,
) -> None:
    """Check extras, renderers, GPUs and Vulkan, and say how to mend each. Exits with 1 if a check fails."""
    from emem_agent.models import ModelSpec
    from emem_bench.doctor import examine

    if track.lower() not in ("vision", "captioned"):
        raise InputError(f"--track: give vision or captioned, not {track!r}")
    if not model and (base_url or option):
        raise InputError(f"{'--base-url' if base_url else '--option'} needs --model")
    spec, findings = ModelSpec.parse(model, base_url, key_values(option)) if model else None, []
    for finding in examine(backend and backend.strip().lower(), spec, vision=track.lower() == "vision"):
        finding = replace(finding, detail=as_flags(finding.detail), mend=as_flags(finding.mend))
        findings.append(finding)
        if not as_json:
            say(
                f"{finding.status:8}{finding.subject:17} {finding.detail}"
                + (finding.mend and f"\n{'':26}{finding.mend}")
            )
    healthy = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"healthy": healthy, "findings": list(map(asdict, findings))})
    raise typer.Exit(0 if healthy else 1)
