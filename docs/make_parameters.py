"""Print docs/parameters.md from the declared settings."""

from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.ros.settings import NODE_SETTINGS

INTRODUCTION = """\
# Parameters

Each is a ROS parameter of the nodes named above its table. Those of the detector, the tracker and
the camera are also flags (`min_score` is `--min-score`), and the detector's and tracker's are
keyword arguments in Python. One file can serve every node and the command line:

```yaml
/**:
  ros__parameters:
    min_spacing: 0.02
    max_people: 3
```

A bad value is refused with the reason, and `60` is accepted for `60.0`. A misspelt name is reported
with the nearest right one: the nodes warn, and the command line stops. [nodes.md](nodes.md) says
which parameters change live. "Spacing" is the distance between the pupils.

`python docs/make_parameters.py > docs/parameters.md` writes this page."""


def page() -> str:
    groups: dict[tuple[str, ...], dict] = {}
    owners = {
        node: {name: spec for kind in kinds for name, spec in kind.specs().items()}
        for node, kinds in NODE_SETTINGS.items()
    }
    for specs in owners.values():
        for name, spec in specs.items():
            groups.setdefault(tuple(node for node in owners if name in owners[node]), {})[name] = (
                spec
            )
    parts = [INTRODUCTION]
    for nodes, specs in groups.items():
        rows = [
            [name, str(spec.default).lower() or '""', spec.describe()]
            for name, spec in specs.items()
        ]
        parts += [f"## {' and '.join(nodes)}", table(["Name", "Default", "Meaning"], rows)]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page())
