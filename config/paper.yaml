# Wang and Yin's method as published (2005): the same pipeline with our additions off.
#   ros2 launch terrain_eye_tracker webcam.launch.py params_file:=config/paper.yaml
#   terrain-eye-tracker track video.mp4 --params-file config/paper.yaml
/**:
  ros__parameters:
    model: paper            # Theirs: three Gaussians on label numbers. Ours: the training pictures.
    pyramid: false          # Theirs: one scale.
    smoothing_px: 2.5       # Theirs: a 15x15 Gaussian with sigma 2.5.
    pit_filter: false       # Theirs: every pit is a candidate.
    pair_screen: false      # Theirs: every pair of a reasonable spacing and tilt is judged.
    soft_terrain: false     # Theirs: label numbers as the vector.
    refine_pupils: false    # Theirs: the pit is the answer.
    min_score: 0.0          # Theirs: the best pair wins, with no "nobody here".
    lock_score: 0.0         # Theirs.
    nearest_first: false    # Theirs: the best pair is the one followed.
    attention: first        # Theirs: one pair, followed until it is lost.
    remember_s: 0.0         # Theirs: nobody is recognised.
    min_spacing: 0.1        # Ours: they ask for a "reasonable" spacing and give no figure.
    max_spacing: 0.35       # Ours, likewise.
    max_roll_deg: 20.0      # Ours: they only rule out "near vertical".
    mi_threshold: 0.65      # Theirs: theta.
    distance_weight: 0.4    # Theirs: lambda.
    match_spacing_px: 0.0   # Theirs: terrain at the picture's own scale.
    search_margin_px: 15.0  # Theirs: an area of (0.6d + 15) by (0.3d + 15) pixels.
    search_step_px: 1       # Theirs: the full search tries every pixel.
    predict_motion: false   # Theirs.
    still_change: 0.0       # Theirs: every frame is matched.
    verify_every: 0         # Theirs: no check against drift.
    steadying_s: 0.0        # Theirs: no smoothing.
    coast_s: 0.4            # Ours: they re-initialise on loss and give no delay.
