"""Approved specs as entries of the library."""

from qagpt.knowledge.bundle import Standard


def standards_of(spec_text: str, source: str) -> list[Standard]:
    """Every spec has an FR-001, so each id starts with the spec's own name."""
    from qagpt.documents.spec import parse_spec

    return [
        Standard(id=f"{source}/{requirement.id}", text=requirement.text, source=source, standing=False)
        for requirement in parse_spec(spec_text).requirements
        if requirement.text
    ]
