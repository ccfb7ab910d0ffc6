import dataclasses
import json

import pytest

from codemend.catalog.pattern import validate
from codemend.catalog.rule import Rule
from codemend.learn.markers import marker_from_fields, read_markers
from codemend.learn.modules import Modules


@pytest.fixture
def markers(release):
    """Read version 2.0 of acme. Every marker must survive JSON, and every use must be a valid rule."""

    def markers(files):
        found = read_markers(Modules(release("2.0", files)))
        for marker in found:
            assert marker_from_fields(json.loads(json.dumps(dataclasses.asdict(marker)))) == marker
            for use in marker.uses:
                validate(Rule("symbol", use.old, use.new, use.where, use.absent))
        return found

    return markers


@pytest.fixture
def rules(markers):
    """Return each marker's first use as one line, without `acme.` and `**rest`."""

    def line(marker):
        if not marker.uses:
            return f"behaviour of {marker.subject}"
        use = marker.uses[0]
        parts = [
            use.old,
            *(f"[{name}: {guard}]" for name, guard in use.where),
            *(f"[no {name}]" for name in use.absent),
        ]
        return " ".join(parts) + (f" -> {use.new}" if use.new else "")

    def rules(files):
        lines = (line(marker).replace("acme.", "") for marker in markers(files))
        return sorted(text.replace(", **rest", "").replace("**rest", "...") for text in lines)

    return rules
