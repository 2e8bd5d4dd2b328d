"""An instructor's own lesson, small enough to grade hundreds of times: each exercise asks for a number."""

import json

from submissions import position, saved

EXERCISE = """
### Exercise {number}: the value of {name} (predict)

What is it?

```python starter="15_{name}"
{name} = None
```

```python solution="15_{name}"
{name} = {value}
```
"""


class OwnLesson:
    name = "15_numbers"

    def __init__(self, folder, pitfalls):
        self.folder, self._pitfalls = folder, pitfalls
        self.key, self.points, self.introduction = {"a": 1, "b": 2}, {"a": 2, "b": 3}, "Two numbres."
        self.build()

    def build(self, solutions=None):
        """The text's solutions follow the key, unless others are given."""
        values = enumerate((solutions or self.key).items(), 1)
        exercises = "".join(EXERCISE.format(number=number, name=name, value=value) for number, (name, value) in values)
        declared = "".join(
            f"Question(id='15_{name}', name='{name}', form='predict', points={self.points[name]}, expected={value}, "
            "hints=('', '', ''), also_right=[], wrong=[]),\n"
            for name, value in self.key.items()
        )
        source = self.folder / "source" / f"{self.name}.md"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"# 15. Numbers\n\n## Start\n\n{self.introduction}\n{exercises}")
        source.with_suffix(".py").write_text(f"from checker.exercises import Question\nEXERCISES = [\n{declared}]\n")
        self._pitfalls("build", self.folder)


def work(room, answers):
    """The release as a student saves it, with a number for each exercise and a text for each other cell named."""
    notebook = json.loads(room.file("release").read_bytes())
    for name, answer in answers.items():
        cell, text = (name, answer) if isinstance(answer, str) else (f"15_{name}_answer", f"{name} = {answer}")
        notebook["cells"][position(notebook, cell)]["source"] = text
    return saved(notebook)
