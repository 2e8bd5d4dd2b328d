"""Records a run step by step, when it is asked to."""
