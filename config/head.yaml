# A starting point for a pan/tilt head. docs/head.md goes through it, and docs/parameters.md
# lists every parameter.
#   ros2 launch terrain_eye_tracker webcam.launch.py follow:=true params_file:=head.yaml
/**:
  ros__parameters:
    controller: head_controller
    command_type: trajectory  # "array" for a forward position controller
    pan_joint: head_pan
    tilt_joint: head_tilt
    pan_sign: 1               # -1 if a positive pan turns right
    tilt_sign: 1              # -1 if a positive tilt looks up
    pan_min_deg: -80
    pan_max_deg: 80
    tilt_min_deg: -45
    tilt_max_deg: 45
    max_speed_deg_s: 100
    joint_feedback: true      # false for servos that report no position
    camera_mount: head        # "body" if the camera does not move with the head
