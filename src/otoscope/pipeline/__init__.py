"""From settings to a run folder: the plan, the runner and the outputs."""
