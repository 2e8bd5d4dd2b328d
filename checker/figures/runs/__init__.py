"""The pictures of a run. Each has `scene_of(evidence)` and `draw(scene)`."""
