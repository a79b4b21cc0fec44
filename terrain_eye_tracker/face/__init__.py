"""One face in one frame: its pupils and lids, its head and its gaze."""
